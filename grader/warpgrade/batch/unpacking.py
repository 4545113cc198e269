"""Puts a submission on disk as it will be graded, with its task files under their proper names."""

import errno
import hashlib
import re
import shutil
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from warpgrade.batch.archives import ANY_FILE, Contents
from warpgrade.batch.entries import Entry, folder_entries
from warpgrade.batch.submission import Submission
from warpgrade.submission import is_hidden, original_name

_BAD_NAME = (errno.ENAMETOOLONG, errno.EEXIST, errno.EISDIR, errno.ENOTDIR)
# What file managers add to a copy's name, and a doubled extension.
_COPY = re.compile(r"(( -)?[ _]copy( \d+)?| \d+)(?=\.\w+$)|(\.\w+)(?=\4$)")

Files = Mapping[PurePosixPath, bytes]


@dataclass
class Unpacked:
    digest: str
    notes: list[str]
    problems: dict[str, str]  # As in Contents.
    upload_digest: str = ""  # Of what the download holds, and nothing else.
    carried: list[str] = field(default_factory=list)  # Files from an earlier download.
    handed_in: "Unpacked | None" = None  # Without the files from staff, if there are any.


def name_key(path: str | PurePosixPath) -> str:
    """The same for a file in any folder, in any letter case, and under any rename."""
    return original_name(PurePosixPath(path).name.casefold())


def _with_task_names(files: Files, task_files: Collection[str], notes: list[str]) -> Files:
    proper = {name.casefold(): name for name in task_files}
    absent = proper.keys() - set(map(name_key, files))
    for key in map(name_key, files):
        # A copy counts only where the original is absent.
        if (original := _COPY.sub("", key)) in absent:
            proper.setdefault(key, proper[original])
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
        if path.name.casefold() != str(name).casefold():
            del renamed[path]
        notes.append(f"{path} was renamed to {place}.")
    return renamed


def _still_needed(earlier: Files, files: Files, lost: Collection[str], task_files: Collection[str]) -> Files:
    """The earlier download's files that this one has lost."""
    present = {name_key(path) for path in files if not is_hidden(path)} | {
        name_key(p) for p in files if p in earlier
    }
    gone = {path: data for path, data in earlier.items() if name_key(path) not in present}
    if ANY_FILE not in lost:
        return {path: data for path, data in gone.items() if name_key(path) in map(name_key, lost)}
    # Work under another name has most likely been handed in again under a new one.
    is_replaced = any(path.suffix == ".cu" and path.name not in task_files for path in files)
    return {
        p: data for p, data in gone.items() if not is_replaced or p.suffix != ".cu" or p.name in task_files
    }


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


def _files_in(folder: Path) -> Files:
    return {e.path: e.read() for e in folder_entries(folder) if e.kind == "file"} if folder.is_dir() else {}


def _write(folder: Path, files: Files) -> dict[str, str]:
    """Returns the problems. The old files go only once the new ones are there."""
    problems: dict[str, str] = {}
    if folder.is_dir() and _files_in(folder) == files:
        return problems
    fresh = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(fresh, ignore_errors=True)
    fresh.mkdir(parents=True)
    for path, data in files.items():
        try:
            (fresh / path).parent.mkdir(parents=True, exist_ok=True)
            (fresh / path).write_bytes(data)
        except OSError as error:
            if error.errno not in _BAD_NAME:
                raise
            problems[f"{path} can't be unpacked: {error.strerror}."] = path.name
    if folder.exists():
        shutil.rmtree(folder)
    fresh.rename(folder)
    return problems


def _read(parts: Iterable[Iterable[Entry]]) -> Contents:
    contents = Contents()
    for part in parts:
        contents.add(part)
    return contents


def _as_handed_in(
    submission: Submission, earlier: Files, task_files: Collection[str]
) -> tuple[Files, Unpacked]:
    contents = _read(submission.parts)
    notes = submission.notes + contents.notes
    problems = dict.fromkeys(submission.problems, ANY_FILE) | contents.problems
    files = _with_task_names(contents.files, task_files, notes)
    if earlier and not (files or problems):
        problems["This download has no file for the student, but the last one did."] = ANY_FILE
    lost = [*problems.values(), *[ANY_FILE] * submission.partial]
    carried = _still_needed(earlier, files, lost, task_files)
    notes += (f"{path} is from an earlier download, since this one lacks it." for path in carried)
    whole = {**carried, **files}
    return whole, Unpacked(_digest(whole), notes, problems, _digest(files), list(map(str, carried)))


def unpack(
    submission: Submission, folder: Path, task_files: Collection[str], aside: Path | None = None
) -> Unpacked:
    """Where staff have supplied files, the student's own version goes to `aside`."""
    earlier = _files_in(aside if aside and aside.exists() else folder)
    files, own = _as_handed_in(submission, earlier, task_files)
    staff = _read(submission.staff_parts)
    if not (staff.files and aside):
        own.notes += staff.notes
        own.problems |= staff.problems | _write(folder, files)
        if aside and aside.exists():
            shutil.rmtree(aside)
        return own
    own.problems |= _write(aside, files)
    # Staff have made up for what was lost.
    notes = [*own.notes, *staff.notes, *own.problems, f"Staff supplied {', '.join(map(str, staff.files))}."]
    files = _with_task_names(_with_staff_files(files, staff.files, task_files), task_files, notes)
    problems = staff.problems | _write(folder, files)
    return Unpacked(_digest(files), notes, problems, own.upload_digest, handed_in=own)
