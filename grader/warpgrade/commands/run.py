"""`run`: builds a stand-alone CUDA program and runs it on the CPU device."""

import argparse
import json
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from warpgrade import assignment, layout
from warpgrade.errors import WarpgradeError
from warpgrade.nvcc_line import read_project
from warpgrade.report import Finding, Note
from warpgrade.setup.programs import provide_programs
from warpgrade.submission import read_source


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s FILE.cu [MORE FILES] [NVCC OPTIONS] [--no-checks] [--json FILE] [-- ARGS]"
    parser.epilog = "Files and other options are nvcc's, such as: util.cpp -I include -DSIZE=8 -rdc=true"
    parser.allow_abbrev = False
    parser.add_argument("--no-checks", action="store_true", help="run faster, without looking for faults")
    parser.add_argument("--json", type=Path, metavar="FILE", help="also write the findings to this file")
    parser.set_defaults(passed_on=[], other_words=[])


def _settings(course: Path | None) -> str:
    folder = course or assignment.nearest_folder()
    return json.dumps(assignment.read_toml(folder / assignment.FILE) if folder else {}, default=str)


def execute(arguments: argparse.Namespace) -> int:
    project = read_project(arguments.other_words)
    programs = provide_programs()
    with tempfile.TemporaryDirectory(prefix="warpgrade-") as scratch:
        outcome = Path(scratch) / "findings.json"
        command: list[str | Path] = [programs.runner, "--nvcc", programs.nvcc]
        command += ["--cache", layout.user_cache() / "programs"]
        command += [
            "--settings",
            _settings(arguments.assignment),
            "--findings",
            outcome,
            "--root",
            project.root,
        ]
        command += [word for folder in project.include_folders for word in ("--include", str(folder))]
        command += [word for flag in project.flags for word in ("--nvcc-flag", flag)]
        command += ["--no-checks"] if arguments.no_checks else []
        status = subprocess.call(
            [*command, *project.files, "--", *arguments.passed_on], env=programs.environment
        )
        if status < 0:
            raise WarpgradeError(f"{programs.runner.name} was killed by {signal.Signals(-status).name}.")
        if not outcome.exists():  # It has said why.
            return status
        text = outcome.read_text(encoding="utf-8")
    if arguments.json:
        arguments.json.write_text(text, encoding="utf-8")
    result = json.loads(text)
    if result["findings"] or result["diagnostics"]:
        _show(result["findings"], result["diagnostics"], project.root)
    return status


def _quote_sources(finding: Finding, root: Path) -> None:
    """Adds what the judge adds to the findings of a report."""
    finding["case"] = ""
    places: list[Finding | Note] = [finding, *finding["notes"]]
    for place in places:
        lines = (read_source(root, place["file"]) or "").split("\n")
        place["source"] = lines[place["line"] - 1] if 0 < place["line"] <= len(lines) else ""


def _show(findings: list[Finding], diagnostics: str, root: Path) -> None:
    # A clean run never loads the terminal library.
    from warpgrade.terminal.findings import finding_lines
    from warpgrade.terminal.text import console, indented

    for finding in findings:
        _quote_sources(finding, root)
    errors = console(sys.stderr)
    for lines in (indented(diagnostics, by=0), *map(finding_lines, findings)):
        if lines:
            errors.print("", *lines, sep="\n")
