"""The output folder of a batch, and what it remembers between runs."""

import fcntl
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal, TypedDict, cast

from warpgrade import sharing
from warpgrade.batch.shapes import fits
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.report import Report

FORMAT = 1
_LOCK = ".batch.lock"
_DRY_RUN = ".dry-run"
_OUR_FOLDERS = ("submissions", "results", "reports", "feedback", "release", "slurm")
_OUR_FILES = (
    *("grades.csv", "final.csv", "gradebook.csv", "history.csv", "sheet.csv", "class.html"),
    *("similar.csv", "similar.html", "upload.zip"),
)
_GRADES_COME_FROM = ("batch.json", "sheet.csv", "adjustments.csv", "marks.csv", "final.csv")
_CHECKED_DEPTH = 5  # Down to the cases and findings of the student's view.


class Owner(TypedDict):
    title: str
    tasks: list[str]
    root: str


class State(TypedDict, total=False):
    assignment: Owner
    device: Literal["cpu", "gpu"]
    runtime: Literal["model", "gpu"]
    column: str | None
    worth: float | None
    scores: dict[str, float]  # The last raw score of each student that was written to grades.csv.
    finals: dict[str, str]  # The same for final.csv.
    exported: dict[str, list[float]]  # Every grade that gradebook.csv has had for a student.
    stamps: dict[str, list[str]]  # See StatementHistory.
    accepted: dict[str, str]  # Final scores from version 0.1, which need no confirming.
    ignores_commits: bool  # As version 0.1 did.
    released: bool
    compared: str  # A digest of what similar.csv was made from.


class _ResultExtras(TypedDict, total=False):
    kept_higher: bool  # A regrade gave less, and the earlier report stands.


class Result(_ResultExtras):
    report: Report
    digest: str  # Of the submission, at the latest attempt.
    keys: dict[str, str]  # For each task that is settled, the digest of all that its grade came from.
    failures: dict[str, str]  # Why the latest attempt left a task open. The report may hold an earlier score.


def is_batch_folder(path: Path) -> bool:
    return os.path.exists(path / _LOCK)  # Unlike Path.exists, silent on a folder that is closed to us.


def read_json(path: Path, shape: Any = dict) -> Any:
    damaged = WarpgradeError(f"{path} is damaged. Delete it, and what it held is worked out again.")
    try:
        content = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise damaged from error
    if isinstance(content, dict) and isinstance(content.get("format"), int) and content["format"] != FORMAT:
        raise WarpgradeError(f"{path} is from another version of warpgrade. Use that one, or a new --out.")
    if not (fits(content, shape, _CHECKED_DEPTH) and "format" in content):
        raise damaged
    if shape is Result and "student_view" not in content["report"]:
        raise damaged
    return content


def write_json(path: Path, content: Mapping[str, object]) -> None:
    write_atomically(path, json.dumps({**content, "format": FORMAT}))


def file_name(submission: str) -> str:
    """An id may hold anything. A digest keeps the names of two ids apart once they are tamed."""
    tame = re.sub(r"[^\w @+,.()-]|^[.-]", "_", submission)[:50]
    return tame if tame == submission else f"{tame}-{hashlib.sha256(submission.encode()).hexdigest()[:8]}"


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.resolve()
        self._state = self.root / "batch.json"

    def folder_of(self, submission: str) -> Path:
        return self.root / "submissions" / file_name(submission)

    def result_file(self, submission: str) -> Path:
        return self.root / "results" / f"{file_name(submission)}.json"

    def result(self, submission: str) -> Result | None:
        path = self.result_file(submission)
        return cast(Result, read_json(path, Result)) if path.exists() else None

    def any_result(self) -> Result | None:
        """The newest."""
        newest = max((self.root / "results").glob("*.json"), key=os.path.getmtime, default=None)
        return cast(Result, read_json(newest, Result)) if newest else None

    def save_result(self, submission: str, result: Result) -> None:
        write_json(self.result_file(submission), result)

    def state(self) -> State:
        return cast(State, read_json(self._state, State))

    def update_state(self, changes: State) -> None:
        write_json(self._state, self.state() | changes)

    @contextmanager
    def claimed(self, source: Path, course: Path) -> Iterator[None]:
        """Makes the folder if need be, and keeps a second batch out of it."""
        source = source.resolve()
        if source == self.root or any(source.is_relative_to(self.root / name) for name in _OUR_FOLDERS):
            raise WarpgradeError(f"the batch would write into {source}. Give --out a folder of its own.")
        taken = [name for name in _OUR_FOLDERS + _OUR_FILES if (self.root / name).exists()]
        if taken and not is_batch_folder(self.root) and not self._state.exists():
            raise WarpgradeError(
                f"{self.root} is not the folder of a batch, and its {taken[0]} would be overwritten. "
                "Give --out a new folder."
            )
        self.root.mkdir(mode=0o770, parents=True, exist_ok=True)
        if (group := sharing.staff_group(course, self.root, self.root.parent)) is not None:
            sharing.give_to(group, self.root)
            sharing.write_for_group()
        if not os.access(self.root, os.W_OK):
            raise WarpgradeError(f"you may not write in {self.root}. Its owner can share it: chmod -R g+rwX")
        with (self.root / _LOCK).open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise WarpgradeError(
                    f"another batch is running in {self.root}. Wait for it to end."
                ) from error
            if not self._state.exists():
                write_json(self._state, {})
            yield

    @contextmanager
    def dry_run_copy(self) -> Iterator["Store"]:
        """A copy to try a run in. It lies inside, where a cluster's nodes see it too."""
        copy = self.root / _DRY_RUN
        shutil.rmtree(copy, ignore_errors=True)
        try:
            copy.mkdir()
            for name in (*_GRADES_COME_FROM, "results", "submissions", "manual"):
                if (self.root / name).is_dir():
                    shutil.copytree(self.root / name, copy / name, symlinks=name != "manual")
                elif (self.root / name).exists():
                    shutil.copy(self.root / name, copy)
            yield Store(copy)
        except WarpgradeError as error:
            raise WarpgradeError(str(error).replace(str(copy), str(self.root))) from error
        finally:
            shutil.rmtree(copy, ignore_errors=True)
