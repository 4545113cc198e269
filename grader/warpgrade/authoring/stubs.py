"""Keeps each task's `stub_fingerprint` and its stub in step."""

import re
from collections.abc import Iterable
from pathlib import Path

from warpgrade import judge, layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.grading import Grader


def fingerprints(grader: Grader, files: Iterable[Path]) -> list[str]:
    """Equal for files that differ only in comments, spacing and line ends."""
    return list(judge.ask(grader.programs, "fingerprint", {"files": list(files)})["fingerprints"])


def _stub_fingerprint(grader: Grader, task: str) -> str:
    stub, solution = grader.assignment.stub(task), grader.assignment.solution(task)
    if not stub.is_file():
        raise WarpgradeError(f"{layout.shown(stub)} is missing. Each task needs a stub.")
    of_stub, of_solution = fingerprints(grader, [stub, solution])
    if of_stub == of_solution:
        raise WarpgradeError(f"{layout.shown(stub)} is the solution. Put the stub back.")
    return of_stub


def problem(grader: Grader, task: str) -> str | None:
    """Why the file in student/ can't be trusted to be the stub: someone may have solved the task in it."""
    try:
        fingerprint = _stub_fingerprint(grader, task)
    except WarpgradeError as error:
        return str(error)
    files = grader.assignment.tasks[task]
    if fingerprint == files.description.get("stub_fingerprint"):
        return None
    return (
        f"reference/{task}/task.toml: stub_fingerprint: student/{files.file} is not the recorded stub. "
        f"If it is the new one, run: {layout.program_name()} verify --accept-stubs"
    )


def accept(grader: Grader, task: str) -> None:
    path = grader.assignment.root / "reference" / task / "task.toml"
    line = f'stub_fingerprint = "{_stub_fingerprint(grader, task)}"'
    text = path.read_text(encoding="utf-8-sig")
    updated, found = re.subn(r"""(?m)^[ \t]*stub_fingerprint\s*=\s*["'].*?["']""", line, text)
    if not found:
        updated = re.sub(r"(?m)^[ \t]*function\s*=.*", rf"\g<0>\n{line}", text, count=1)
    if updated != text:
        write_atomically(path, updated)
