"""Keeps each task's `stub_fingerprint` and its stub in step."""

import re

from warpgrade import judge, layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.grading import Grader


def _stub_fingerprint(grader: Grader, task: str) -> str:
    """Equal for files that differ only in comments, spacing and line ends."""
    course = grader.assignment
    stub, solution = course.stub(task), course.solution(task)
    for name in course.tasks[task].student_files:
        for path, what in ((stub.parent / name, "stub"), (solution.parent / name, "solution")):
            if not path.is_file():
                raise WarpgradeError(f"{layout.shown(path)} is missing. Each task needs a {what}.")
    request = {"files": [stub, solution], "assignment": course.as_request(), "task": task}
    of_stub, of_solution = map(str, judge.ask(grader.programs, "fingerprint", request)["fingerprints"])
    if of_stub == of_solution:
        raise WarpgradeError(f"{layout.shown(stub)} is the solution. Replace it with the stub.")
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
        f"{grader.assignment.place(f'reference/{task}/task.toml', 'stub_fingerprint')}: "
        f"student/{files.file} is not the recorded stub. "
        f"If it is the new one, run: {layout.program_name()} verify --accept-stubs"
    )


def accept(grader: Grader, task: str) -> None:
    path = grader.assignment.root / "reference" / task / "task.toml"
    line = f'stub_fingerprint = "{_stub_fingerprint(grader, task)}"'
    text = path.read_text(encoding="utf-8-sig")
    updated, found = re.subn(r"""(?m)^[ \t]*stub_fingerprint\s*=\s*["'].*?["']""", line, text)
    if not found:
        updated = re.sub(r"(?m)^[ \t]*file\s*=.*", rf"\g<0>\n{line}", text, count=1)
    if updated != text:
        write_atomically(path, updated)
