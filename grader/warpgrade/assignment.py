"""Finds an assignment and reads its TOML files. The judge checks what they say."""

import math
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from warpgrade import layout, sharing
from warpgrade.errors import WarpgradeError
from warpgrade.files import locked, write_atomically
from warpgrade.task_files import TaskFiles
from warpgrade.toml_lines import key_lines

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FILE = "assignment.toml"
SECRET_FILE = "secret.txt"
NUMPY = "numpy>=1.21"
TASK_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*")


class Assignment(NamedTuple):
    root: Path
    settings: dict[str, Any]
    tasks: dict[str, TaskFiles]
    lines: Mapping[str, Mapping[str, int]] = MappingProxyType({})  # By file, and then by key.

    @property
    def cache(self) -> Path:
        if chosen := os.environ.get("WARPGRADE_CACHE"):
            return Path(chosen).absolute()
        # A cache holds programs, so each of the staff has their own.
        inside = self.root / ".warpgrade"
        is_mine = inside.stat().st_uid == os.geteuid() if inside.exists() else os.access(self.root, os.W_OK)
        return inside if is_mine else layout.user_cache() / "grades"

    def stub(self, task: str) -> Path:
        return self.root / "student" / self.tasks[task].file

    def solution(self, task: str) -> Path:
        """Tasks that share a file may share its solution too, in the folder of any of them."""
        own = self.tasks[task]
        paths = [other.folder / own.file for other in (own, *self.tasks.values()) if other.file == own.file]
        return next((path for path in paths if path.exists()), paths[0])

    def shares_file(self, task: str) -> bool:
        return [other.file for other in self.tasks.values()].count(self.tasks[task].file) > 1

    def python_packages(self) -> list[str]:
        """The requirements of the oracles and the data files."""
        listed = self.settings.get("python_packages")
        needs_numpy = any(task.needs_numpy() for task in self.tasks.values())
        return [NUMPY] * needs_numpy + (list(map(str, listed)) if isinstance(listed, list) else [])

    def place(self, file: str, key: str) -> str:
        """Such as "reference/sum/task.toml:7: tolerance"."""
        lines = self.lines.get(file, {})
        line = lines.get(key) or lines.get(key.partition(".")[0])
        return f"{file}:{line}: {key}" if line else f"{file}: {key}"

    def private_paths(self) -> list[Path]:
        """Where the solutions, hidden cases and secret are."""
        paths = (self.root / name for name in ("reference", "samples", "tests", ".git", SECRET_FILE))
        return [path for path in paths if path.exists()]

    def require_solutions(self, purpose: str) -> None:
        if not self.tasks:
            raise WarpgradeError(f"there is no task yet. Add one with: {layout.program_name()} new-task NAME")
        for task in self.tasks:
            if not self.solution(task).is_file():
                raise WarpgradeError(
                    f"{self.solution(task)} is missing. {purpose} needs the staff's copy of the assignment."
                )

    def secret(self) -> str:
        """Staff seeds derive from it. It is made at first use: a shipped one would be public."""
        path = self.root / SECRET_FILE
        if not path.exists():
            with locked(self.cache / "secret.lock"):
                if not path.exists():
                    write_new_secret(self.root)
        if not os.access(path, os.R_OK):
            raise WarpgradeError(f"you may not read {path}. Its owner can share it with: chmod g+r {path}")
        if not path.stat().st_mode & 0o040 and (group := sharing.staff_group(self.root)) is not None:
            sharing.give_to(group, path)
        secret = path.read_text(encoding="utf-8-sig").strip()
        if not secret:
            raise WarpgradeError(f"{path} is empty. Restore it, or delete it to have a new secret made.")
        return secret

    def as_request(self) -> dict[str, Any]:
        tasks = {
            name: {"description": task.description, "hidden": task.hidden}
            for name, task in self.tasks.items()
        }
        return {"root": str(self.root), "settings": self.settings, "tasks": tasks, "lines": dict(self.lines)}


def write_new_secret(root: Path) -> None:
    write_atomically(root / SECRET_FILE, os.urandom(32).hex() + "\n", mode=0o600)
    if (group := sharing.staff_group(root)) is not None:
        sharing.give_to(group, root / SECRET_FILE)


def _finite(text: str) -> float:
    if not math.isfinite(float(text)):
        raise ValueError(f"{text} is not a finite number")
    return float(text)


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"), parse_float=_finite)
    except UnicodeDecodeError as error:
        raise WarpgradeError(f"{path} is not UTF-8 text. Save it with that encoding.") from error
    except ValueError as error:
        raise WarpgradeError(f"{path}: {error}") from error


def nearest_folder() -> Path | None:
    """The assignment that the working folder lies in, or else the one beside run_grader.py."""
    here = Path.cwd()
    nearest = next((folder for folder in (here, *here.parents) if (folder / FILE).is_file()), None)
    if layout.INSTALLED:
        return nearest
    # A folder with a grader of its own is a student's copy, which must not supply the cases.
    if nearest is None or (nearest / "run_grader.py").exists():
        return layout.SOURCE if (layout.SOURCE / FILE).is_file() else None
    return nearest


def load(folder: Path | None = None) -> Assignment:
    root = (folder or nearest_folder() or Path.cwd()).resolve()
    if not (root / FILE).is_file():
        raise WarpgradeError(
            f"there is no {FILE} in {root}. Go to a course folder, name one with --assignment, "
            f"or start one with: {layout.program_name()} init DIR"
        )
    settings = read_toml(root / FILE)
    names = settings.get("tasks")
    if not isinstance(names, list) or not all(isinstance(n, str) and TASK_NAME.fullmatch(n) for n in names):
        raise WarpgradeError(
            f'{root / FILE}: tasks: must list names made of letters, digits and "_", as in: tasks = ["sum"]'
        )
    tasks = {name: _load_task(root, name) for name in names}
    files = [FILE, *(f"reference/{name}/{file}" for name in names for file in ("task.toml", "hidden.toml"))]
    lines = {f: key_lines((root / f).read_text(encoding="utf-8-sig")) for f in files if (root / f).exists()}
    return Assignment(root, settings, tasks, lines)


def _load_task(root: Path, name: str) -> TaskFiles:
    description, hidden = root / "reference" / name / "task.toml", root / "reference" / name / "hidden.toml"
    if not description.is_file():
        raise WarpgradeError(
            f'{root / FILE}: tasks: "{name}" has no reference/{name}/task.toml. Correct or remove it.'
        )
    return TaskFiles(
        description.parent, read_toml(description), read_toml(hidden) if hidden.exists() else None
    )
