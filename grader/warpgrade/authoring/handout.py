"""The students' copy. It is made of files that are known to be public, and then searched for private ones."""

import json
import shutil
from collections.abc import Iterator
from pathlib import Path

from warpgrade import distribution, layout
from warpgrade.assignment import SECRET_FILE, Assignment
from warpgrade.authoring import stubs
from warpgrade.authoring.templates import FOLDER, render
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader

STUDENT_DOCS = (
    "student-guide.md",
    "findings.md",
    "cpu-device.md",
    "runtime.md",
    "model.md",
    "assignment.md",
    "performance.md",
    "oracles.md",
    "course-code.md",
)
DISTINCTIVE_BYTES = 48  # A shorter text may turn up inside another by chance.


def write(grader: Grader, out: Path) -> None:
    """Fills the empty folder `out`, all but the recorded figures."""
    course = grader.assignment
    outline = grader.outline()
    course.require_solutions("A handout")
    if problems := [problem for task in course.tasks if (problem := stubs.problem(grader, task))]:
        raise WarpgradeError("\n".join(problems))

    hidden_points = sum(task["hidden_points"] for task in outline["tasks"])
    readme = render("handout/README.md.j2", **outline, hidden_points=hidden_points)
    (out / "README.md").write_text(readme, encoding="utf-8")
    (out / "Makefile").write_text(render("handout/Makefile.j2"))
    (out / ".gitignore").write_text(render("gitignore"))
    distribution.copy_grader(out)
    distribution.copy_assignment(course, out, private=False)
    distribution.copy_provided(course, out)
    distribution.copy_files(layout.SOURCE / "docs", map(Path, STUDENT_DOCS), out / "docs")
    shutil.copytree(layout.SOURCE / ".devcontainer", out / ".devcontainer")
    shutil.copytree(FOLDER / "handout" / "vscode", out / ".vscode")
    if (course.root / "materials").is_dir():
        shutil.copytree(course.root / "materials", out, dirs_exist_ok=True)
    if found := list(leaks(course, out)):
        raise WarpgradeError("\n".join(found))


def record_figures(grader: Grader, out: Path) -> None:
    """The solutions' times stand in for the solutions: modelled, and also measured if there is a GPU."""
    for task, figures in grader.ask("record")["figures"].items():
        (out / "reference" / task / "figures.json").write_text(json.dumps(figures, indent=1) + "\n")


def leaks(course: Assignment, handout: Path) -> Iterator[str]:
    private = {path: text for path in _private_files(course) if (text := _squeezed(path))}
    for file in sorted(path for path in handout.rglob("*") if path.is_file()):
        content = _squeezed(file)
        for path, text in private.items():
            if text == content or (len(text) >= DISTINCTIVE_BYTES and text in content):
                name = path.relative_to(course.root)
                yield f"{file.relative_to(handout)} would give away {name}. Take that out of it."


def _squeezed(path: Path) -> bytes:
    return b"".join(path.read_bytes().removeprefix(b"\xef\xbb\xbf").split())


def _private_files(course: Assignment) -> Iterator[Path]:
    names = {Path(name).name for files in course.tasks.values() for name in files.student_files}
    public = {path for files in course.tasks.values() for path in files.data(hidden=False)}
    stubs = {
        _squeezed(course.root / "student" / name) for f in course.tasks.values() for name in f.student_files
    }

    def is_a_stub(path: Path) -> bool:
        """Of a task's several files, a solution may leave some as they are."""
        return _squeezed(path) in stubs

    passing = (course.root / "samples" / "passed").rglob("*")
    yield from (path for path in passing if path.name in names and not is_a_stub(path))
    if (course.root / SECRET_FILE).exists():
        yield course.root / SECRET_FILE
    for task, files in course.tasks.items():
        solutions = [course.solution(task).parent / name for name in files.student_files]
        yield from (path for path in solutions if len(solutions) == 1 or not is_a_stub(path))
        if files.hidden and files.hidden.get("cases"):
            yield course.root / "reference" / task / "hidden.toml"
            yield from files.data(hidden=True) - public
