"""Copies the grader and an assignment, for a handout, an autograder or a new course."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from warpgrade import assignment, layout
from warpgrade.assignment import Assignment
from warpgrade.errors import WarpgradeError
from warpgrade.setup.programs import copy_programs
from warpgrade.task_files import with_what_they_use

# The package's own `source` and `templates` hold solutions: the shipped assignment's, and a new task's.
NOT_COPIED = frozenset({"source", "prebuilt", "templates"})


def copy_grader(destination: Path) -> None:
    """Afterwards `destination/run_grader.py` works, given an assignment. No task's files are copied."""

    def left_out(folder: str, names: list[str]) -> set[str]:
        ignored = {name for name in names if name == "__pycache__" or name.startswith(".")}
        return ignored | NOT_COPIED if Path(folder) == layout.PACKAGE else ignored

    for folder in ("cmake", "grader"):
        shutil.copytree(layout.SOURCE / folder, destination / folder, ignore=left_out)
    if layout.INSTALLED:
        shutil.copytree(layout.PACKAGE, destination / "grader" / "warpgrade", ignore=left_out)
    copy_programs(destination / "grader" / "warpgrade" / layout.PREBUILT.name)
    for file in ("CMakeLists.txt", "run_grader.py"):
        shutil.copy2(layout.SOURCE / file, destination / file)
    (destination / "run_grader.py").chmod(0o755)


def copy_assignment(course: Assignment, destination: Path, *, private: bool) -> None:
    """Copies just what grading reads. `private` adds the solutions and hidden cases, but never the secret."""
    files = {course.root / assignment.FILE}
    for name, task in course.tasks.items():
        sources = [course.root / "student" / file for file in task.student_files]
        sources += [task.oracle] if task.oracle else []
        # What these include is not followed: it may be the solution.
        files |= {task.folder / "task.toml", *task.data(hidden=False), *task.provided.values(), *task.drivers}
        if private:
            sources += [*(course.solution(name).parent / file for file in task.student_files), *task.vendors]
            files |= {path for n in ("hidden.toml", "figures.json") if (path := task.folder / n).exists()}
            files |= task.data(hidden=True)
        files |= with_what_they_use(sources)
    copy_files(course.root, (_within(course.root, path) for path in files), destination)


def copy_provided(course: Assignment, destination: Path) -> None:
    """Lays the provided files beside the stubs, for students to read and for their editors to find."""
    for task in course.tasks.values():
        for name, file in task.provided.items():
            place = destination / "student" / name
            # Another task's file may have the name. This one is in reference/ too.
            if not place.exists():
                place.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, place)


def copy_files(root: Path, files: Iterable[Path], destination: Path) -> None:
    for file in files:
        (destination / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / file, destination / file)


def _within(root: Path, path: Path) -> Path:
    relative = Path(os.path.relpath(path, root))
    if relative.parts[0] == "..":
        raise WarpgradeError(f"the assignment needs {path}, which lies outside {root}. Move it inside.")
    return relative
