import json
import shutil
import subprocess
from pathlib import Path


def test_the_cpu_device_survives_forged_requests_and_blames_the_program(programs, root, tmp_path):
    for header in ("hooks.hpp", "protocol.hpp"):
        shutil.copy(root / "grader" / "cpu_device" / "runtime" / header, tmp_path)
    program = shutil.copy(Path(__file__).with_name("forged_requests.cu"), tmp_path)
    for seed in range(40):
        findings = tmp_path / f"findings{seed}.json"
        options = ["--nvcc", programs.nvcc, "--cache", tmp_path / "cache", "--findings", findings]
        run = subprocess.run([programs.runner, *options, program, "--", str(seed)], capture_output=True)
        assert run.returncode == 1, (seed, run.stderr)
        kinds = {finding["kind"] for finding in json.loads(findings.read_text())["findings"]}
        assert kinds, seed
        assert "compile" not in kinds
