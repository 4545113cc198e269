"""Copies an assignment's files, for a handout, an autograder or a new course."""

import os
import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from warpgrade import assignment, judge
from warpgrade.assignment import Assignment
from warpgrade.errors import WarpgradeError
from warpgrade.oracle_imports import with_neighbours
from warpgrade.setup.programs import provide_programs


class Sources(NamedTuple):
    """The C++ and CUDA files of all tasks, each with what it includes."""

    stubs: set[Path]
    oracles: set[Path]
    solutions: set[Path]
    vendors: set[Path]


def sources_of(course: Assignment, *, private: bool) -> Sources:
    """The judge finds them as it does for a build. Without `private`, it leaves out solutions and vendors."""
    answer = judge.ask(provide_programs(), "sources", {"assignment": course.as_request(), "private": private})
    return Sources(*(set(map(Path, answer[part])) for part in Sources._fields))


def copy_assignment(course: Assignment, destination: Path, *, private: bool) -> None:
    """Copies just what grading reads. `private` adds the solutions and hidden cases, but never the secret."""
    files = {course.root / assignment.FILE}.union(*sources_of(course, private=private))
    for task in course.tasks.values():
        files |= {task.folder / "task.toml", *task.data(hidden=False), *task.provided.values(), *task.drivers}
        if task.oracle and task.oracle.suffix == ".py":
            files |= with_neighbours(task.oracle)
        if private:
            files |= {path for n in ("hidden.toml", "figures.json") if (path := task.folder / n).exists()}
            files |= task.data(hidden=True)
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
