"""Runs a stand-alone CUDA program on the CPU device, for the tests of the device itself."""

import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Run:
    code: int
    stdout: str
    stderr: str
    findings: list


def run_program(programs, cache, source, *arguments, checks=True):
    with tempfile.TemporaryDirectory() as folder:
        report = Path(folder) / "findings.json"
        options = ["--nvcc", programs.nvcc, "--cache", cache, "--architecture", "80", "--findings", report]
        command = [programs.runner, *options, *([] if checks else ["--no-checks"]), source, "--", *arguments]
        process = subprocess.run(command, capture_output=True, text=True, timeout=600)
        assert report.exists(), process.stderr
        answer = json.loads(report.read_text())
    return Run(process.returncode, process.stdout, answer["diagnostics"] + process.stderr, answer["findings"])
