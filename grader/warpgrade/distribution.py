"""Copies the grader's sources and an assignment, for a handout, an autograder or a new course."""

import os
import re
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from warpgrade import assignment, layout
from warpgrade.assignment import Assignment
from warpgrade.errors import WarpgradeError

INCLUDE = re.compile(r'^\s*#\s*include\s*"([^"]+)"', re.MULTILINE)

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
    for file in ("CMakeLists.txt", "run_grader.py"):
        shutil.copy2(layout.SOURCE / file, destination / file)
    (destination / "run_grader.py").chmod(0o755)


def copy_assignment(course: Assignment, destination: Path, *, private: bool) -> None:
    """Copies just what grading reads. `private` adds the solutions and hidden cases, but never the secret."""
    files = {course.root / assignment.FILE}
    for name, task in course.tasks.items():
        folder = course.root / "reference" / name
        sources = [course.stub(name), folder / task.description.get("oracle", "oracle.cpp")]
        files |= {folder / "task.toml", *(course.root / path for path in data_files(task.description))}
        if private:
            sources.append(course.solution(name))
            if vendor := task.description.get("timed", {}).get("vendor"):
                sources.append(folder / vendor)
            files |= {path for path in (folder / "hidden.toml", folder / "figures.json") if path.exists()}
            files |= {course.root / path for path in data_files(task.hidden or {})}
        files |= _with_includes(sources)
    copy_files(course.root, (_within(course.root, path) for path in files), destination)


def copy_files(root: Path, files: Iterable[Path], destination: Path) -> None:
    for file in files:
        (destination / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(root / file, destination / file)


def data_files(description: Mapping[str, Any]) -> list[Path]:
    return [Path(case["data"]) for case in description.get("cases", []) if "data" in case]


def _with_includes(sources: list[Path]) -> set[Path]:
    found: set[Path] = set()
    while sources:
        source = Path(os.path.normpath(sources.pop()))
        if source not in found:
            found.add(source)
            names = INCLUDE.findall(source.read_text(encoding="utf-8-sig", errors="replace"))
            sources += (source.parent / name for name in names if (source.parent / name).is_file())
    return found


def _within(root: Path, path: Path) -> Path:
    relative = Path(os.path.relpath(path, root))
    if relative.parts[0] == "..":
        raise WarpgradeError(f"the assignment needs {path}, which lies outside {root}. Move it inside.")
    return relative
