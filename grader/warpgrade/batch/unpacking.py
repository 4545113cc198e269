"""Puts a submission on disk as it will be graded, with its task files under their proper names."""

import errno
import hashlib
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from warpgrade.batch.archives import ANY_FILE, Contents, Entry, folder_entries
from warpgrade.batch.submission import Submission
from warpgrade.submission import RENAMING

_BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)

MOST_STRANGERS = 50

Files = Mapping[PurePosixPath, bytes]


@dataclass
class Unpacked:
    digest: str
    notes: list[str]
    problems: dict[str, str]  # As in Contents.
    strangers: list[str]  # Files that may be a task's under a wrong name.


def original_name(name: str) -> str:
    return RENAMING.sub("", name)


def name_key(path: str | PurePosixPath) -> str:
    """The same for a file in any folder, in any letter case, and under any rename."""
    return original_name(PurePosixPath(path).name.casefold())


def _with_task_names(files: Files, task_files: Collection[str], notes: list[str]) -> Files:
    proper = {name.casefold(): name for name in task_files}
    renamed = dict(files)
    for path, data in files.items():
        name = proper.get(path.name.casefold()) or proper.get(name_key(path))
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


def _strangers(files: Files, task_files: Collection[str]) -> list[str]:
    tasks = set(map(name_key, task_files))
    signs = [".cu", *(PurePosixPath(name).stem for name in tasks)]
    others = (path for path in sorted(files) if name_key(path) not in tasks)
    return [str(path) for path in others if any(sign in name_key(path) for sign in signs)][:MOST_STRANGERS]


def _with_staff_files(files: Files, supplied: Files, task_files: Collection[str]) -> Files:
    """Each supplied task file takes the place of all the student's versions. The rest of their work stays."""
    tasks = set(map(name_key, task_files))
    replaced = tasks & set(map(name_key, supplied))
    result = {path: data for path, data in files.items() if name_key(path) not in replaced}
    alone = all(name_key(path) in tasks for path in supplied)
    for path, data in supplied.items():
        # A file that comes without headers needs those that lie beside the version it replaces.
        versions = [other for other in files if name_key(other) == name_key(path)] if alone else []
        homes = {other.parent for other in [v for v in versions if files[v] == data] or versions}
        result[homes.pop() / path.name if len(homes) == 1 and len(path.parts) == 1 else path] = data
    return result


def _digest(files: Files) -> str:
    digest = hashlib.sha256()
    for path, data in sorted(files.items()):
        digest.update(f"{path}\0{len(data)}\0".encode() + data)
    return digest.hexdigest()


def _holds(folder: Path, files: Files) -> bool:
    if not folder.is_dir():
        return False
    return files == {e.path: e.read() for e in folder_entries(folder) if e.kind != "folder"}


def _read(parts: Iterable[Iterable[Entry]]) -> Contents:
    contents = Contents()
    for part in parts:
        contents.add(part)
    return contents


def unpack(submission: Submission, folder: Path, task_files: Collection[str]) -> Unpacked:
    contents, staff = _read(submission.parts), _read(submission.staff_parts)
    files: Files = contents.files
    notes = submission.notes + contents.notes + staff.notes
    problems = dict.fromkeys(submission.problems, ANY_FILE) | contents.problems
    if staff.files:
        files = _with_staff_files(files, staff.files, task_files)
        # Staff have made up for what was lost.
        notes += [*problems, f"Staff supplied {', '.join(map(str, staff.files))}."]
        problems = {}
    problems |= staff.problems
    files = _with_task_names(files, task_files, notes)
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
                problems[f"{path} can't be unpacked: {error.strerror}."] = path.name
    return Unpacked(_digest(files), list(dict.fromkeys(notes)), problems, _strangers(files, task_files))
