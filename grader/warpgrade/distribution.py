"""Copies the grader, for a handout or an autograder."""

import shutil
from pathlib import Path

from warpgrade import layout
from warpgrade.setup.programs import copy_programs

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
