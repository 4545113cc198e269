"""The output folder of a batch, and what it remembers between runs."""

import fcntl
import hashlib
import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, cast

from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.report import Report

FORMAT = 1
_LOCK = ".batch.lock"
_OUR_FOLDERS = ("submissions", "results", "reports", "feedback", "slurm")
_OUR_FILES = ("grades.csv", "final.csv", "gradebook.csv", "history.csv", "sheet.csv", "class.html")


class State(TypedDict, total=False):
    device: str
    runtime: str
    column: str | None
    worth: float | None
    scores: dict[str, float]  # The last raw score of each student that was written to grades.csv.


class Result(TypedDict):
    report: Report
    digest: str  # Of the submission, at the latest attempt.
    keys: dict[str, str]  # For each task that is settled, the digest of all that its grade came from.
    failures: dict[str, str]  # Why the latest attempt left a task open. The report may hold an earlier score.


def is_batch_folder(path: Path) -> bool:
    return os.path.exists(path / _LOCK)  # Unlike Path.exists, silent on a folder that is closed to us.


def read_json(path: Path) -> Any:
    try:
        content = dict(json.loads(path.read_bytes()))
    except (ValueError, TypeError) as error:
        raise WarpgradeError(
            f"{path} is damaged. Delete it, and what it held is worked out again."
        ) from error
    if content.get("format") != FORMAT:
        raise WarpgradeError(f"{path} is from another version of warpgrade. Use that one, or a new --out.")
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
        return cast(Result, read_json(path)) if path.exists() else None

    def save_result(self, submission: str, result: Result) -> None:
        write_json(self.result_file(submission), result)

    def state(self) -> State:
        return cast(State, read_json(self._state))

    def update_state(self, changes: State) -> None:
        write_json(self._state, self.state() | changes)

    @contextmanager
    def claimed(self, source: Path) -> Iterator[None]:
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
        with (self.root / _LOCK).open("a") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise WarpgradeError(f"another batch is at work in {self.root}.") from error
            if not self._state.exists():
                write_json(self._state, {})
            yield
