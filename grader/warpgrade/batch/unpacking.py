"""Puts a submission on disk as it will be graded, with its task files under their proper names."""

import errno
import hashlib
import shutil
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from warpgrade.batch.archives import Contents, folder_entries
from warpgrade.batch.submission import Submission
from warpgrade.submission import RENAMING

_BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)

Files = Mapping[PurePosixPath, bytes]


@dataclass
class Unpacked:
    digest: str
    notes: list[str]
    problems: list[str]
    doubts: list[str]  # Files that may be a task's under a wrong name.


def original_name(name: str) -> str:
    return RENAMING.sub("", name)


def _with_task_names(files: Files, task_files: Collection[str], notes: list[str]) -> Files:
    proper = {name.casefold(): name for name in task_files}
    renamed = dict(files)
    for path, data in files.items():
        name = proper.get(path.name.casefold()) or proper.get(original_name(path.name.casefold()))
        if name in (None, path.name):
            continue
        place = path.with_name(str(name))
        # A second version stays as it is, beside its headers. The search for task files finds both.
        if renamed.setdefault(place, data) != data:
            continue
        # Another letter case may be the one that an #include uses.
        if path.name.casefold() not in proper:
            del renamed[path]
        notes.append(f"{path} was renamed to {place}.")
    return renamed


def _doubts(files: Files, task_files: Collection[str]) -> list[str]:
    names, tasks = {path.name.casefold() for path in files}, {name.casefold() for name in task_files}
    strangers = [
        str(path)
        for path in sorted(files)
        if path.suffix.lower() == ".cu" and path.name.casefold() not in tasks
    ]
    if tasks <= names or not strangers:
        return []
    return [f"Some tasks have no file, and no task goes by the name of {', '.join(strangers[:5])}."]


def _digest(files: Files) -> str:
    digest = hashlib.sha256()
    for path, data in sorted(files.items()):
        digest.update(f"{path}\0{len(data)}\0".encode() + data)
    return digest.hexdigest()


def _holds(folder: Path, files: Files) -> bool:
    if not folder.is_dir():
        return False
    return files == {e.path: e.read() for e in folder_entries(folder) if e.kind != "folder"}


def unpack(submission: Submission, folder: Path, task_files: Collection[str]) -> Unpacked:
    contents = Contents()
    for part in submission.parts:
        contents.add(part)
    notes, problems = submission.notes + contents.notes, submission.problems + contents.problems
    files = _with_task_names(contents.files, task_files, notes)
    if not _holds(folder, files):
        if folder.exists():
            shutil.rmtree(folder)
        folder.mkdir(parents=True)
        for path, data in files.items():
            try:
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(data)
            except OSError as error:
                if error.errno not in _BAD_NAME:
                    raise
                problems.append(f"{path} can't be unpacked: {error.strerror}.")
    return Unpacked(_digest(files), list(dict.fromkeys(notes)), problems, _doubts(files, task_files))
