"""Reads a submission's files out of folders and archives, into memory and within limits.

Nothing here writes to disk, and links are never followed out of a submission, so a hostile
archive has no way to reach another file.
"""

import bz2
import gzip
import io
import lzma
import os
import re
import stat
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Literal

from warpgrade.batch.store import is_batch_folder
from warpgrade.submission import MAX_ENTRIES, MAX_SOURCE_BYTES, PROJECT_FOLDERS

MEGABYTE = 1 << 20
MAX_SUBMISSION_BYTES = 64 * MEGABYTE
MAX_ARCHIVE_BYTES = 256 * MEGABYTE
MAX_FILES = 5000
MAX_NESTING = 4
MAX_DEPTH = 40

ANY_FILE = ""  # What a problem has cost, where nobody can tell.

SOURCE_SUFFIXES = {".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".c", ".inc", ".inl"}
# Canvas may put its "-1" between ".tar" and ".gz".
ARCHIVE_SUFFIX = re.compile(r"\.(zip|tgz|rar|7z|tar(-[-\w]+)?(\.gz|\.bz2|\.xz|\.zst)?)$", re.I)
_CLUTTER = {"__MACOSX", "__pycache__", "Thumbs.db", "desktop.ini"}
_DECOMPRESSORS: dict[str, Callable[[io.BytesIO], io.BufferedIOBase]] = {
    ".gz": lambda packed: gzip.GzipFile(fileobj=packed),
    ".tgz": lambda packed: gzip.GzipFile(fileobj=packed),
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
    ".tar": lambda plain: plain,
}
# zipfile reports a password as RuntimeError.
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)


@dataclass(frozen=True)
class Entry:
    """One item of a folder or an archive. Its bytes are read only on demand."""

    path: PurePosixPath
    kind: Literal["file", "folder", "link"]
    size: int = 0
    read: Callable[[], bytes] = bytes

    def moved_to(self, *parts: str) -> "Entry":
        return replace(self, path=PurePosixPath(*parts))


def is_clutter(name: str) -> bool:
    # Someone with one name is often enrolled as ". Name", and Moodle names their folder so.
    return name in _CLUTTER or (name.startswith(".") and name != ".." and not name.startswith(". "))


def tidy_name(name: str) -> PurePosixPath:
    # Windows writes backslashes, and macOS decomposes accents.
    text = os.fsencode(name).decode(errors="replace").replace("\\", "/").replace("\0", "_")
    return PurePosixPath(unicodedata.normalize("NFC", text).lstrip("/"))


def _without_clutter(entries: Iterable[Entry]) -> Iterator[Entry]:
    return (e for e in entries if e.path.parts and not any(map(is_clutter, e.path.parts)))


def folder_entries(root: Path) -> Iterator[Entry]:
    """Everything under `root`. A link counts as a file only where it stays inside `root`."""
    inside = root.resolve()

    def fail(error: OSError) -> None:
        raise error

    for parent, folders, files in os.walk(root, onerror=fail):
        folders[:] = sorted(n for n in folders if not (is_clutter(n) or is_batch_folder(Path(parent, n))))
        for name in folders + sorted(name for name in files if not is_clutter(name)):
            item = Path(parent, name)
            path = tidy_name(str(item.relative_to(root)))
            if item.is_dir() and not item.is_symlink():
                yield Entry(path, "folder")
            elif item.is_file() and (not item.is_symlink() or inside in item.resolve().parents):
                yield Entry(path, "file", item.stat().st_size, item.read_bytes)
            else:
                yield Entry(path, "link")


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Canvas and macOS write UTF-8 names without the flag that says so."""
    utf8_flag = 0x800
    if member.flag_bits & utf8_flag:
        return member.filename
    return member.filename.encode("cp437").decode(errors="replace")


def zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def read(member: zipfile.ZipInfo) -> bytes:
        # zipfile bounds the output of these two methods alone.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is packed with a method other than deflate")
        with archive.open(member) as stream:
            return stream.read(member.file_size + 1)

    def entry(member: zipfile.ZipInfo) -> Entry:
        path = tidy_name(_zip_name(member))
        if member.filename.endswith(("/", "\\")):
            return Entry(path, "folder")
        if stat.S_ISLNK(member.external_attr >> 16):
            return Entry(path, "link")
        return Entry(path, "file", member.file_size, partial(read, member))

    return _without_clutter(map(entry, archive.infolist()))


def _tar_entries(archive: tarfile.TarFile) -> Iterator[Entry]:
    def read(member: tarfile.TarInfo) -> bytes:
        stream = archive.extractfile(member)
        return stream.read() if stream else b""

    def entry(member: tarfile.TarInfo) -> Entry:
        if member.isfile():
            return Entry(tidy_name(member.name), "file", member.size, partial(read, member))
        return Entry(tidy_name(member.name), "folder" if member.isdir() else "link")

    return _without_clutter(map(entry, archive))


class _OverLimitError(Exception):
    pass


def _without_our_files(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Many students hand in their whole copy of the project, with its build and its data."""
    listed = list(islice(entries, MAX_ENTRIES + 1))
    if len(listed) > MAX_ENTRIES:
        raise _OverLimitError(f"{MAX_FILES} files")
    if any(len(entry.path.parts) > MAX_DEPTH for entry in listed):
        raise _OverLimitError(f"{MAX_DEPTH} folders inside each other")
    projects = [entry.path.parent for entry in listed if entry.path.name == "assignment.toml"]
    ours = {project / name for project in projects for name in PROJECT_FOLDERS}
    return (entry for entry in listed if ours.isdisjoint(entry.path.parents))


@dataclass
class Contents:
    """A submission's files. After a problem, some of what the student sent may be missing."""

    files: dict[PurePosixPath, bytes] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    problems: dict[str, str] = field(default_factory=dict)  # Each with the file that it has cost.
    _entries: int = 0
    _file_bytes: int = 0
    _archive_bytes: int = 0

    def add(self, entries: Iterable[Entry]) -> None:
        try:
            self._add(entries, PurePosixPath(), nesting=0)
        except _OverLimitError as limit:
            # The part that fitted could lack a header or hold a stale copy.
            self.files.clear()
            self.problems[f"The submission is over the limit of {limit}."] = ANY_FILE
        except OSError as error:
            self.problems[f"The submission can't be read: {error}."] = ANY_FILE

    def _add(self, entries: Iterable[Entry], folder: PurePosixPath, nesting: int) -> None:
        for entry in _without_our_files(entries):
            self._entries += 1
            if self._entries > MAX_FILES:
                raise _OverLimitError(f"{MAX_FILES} files")
            path = folder / entry.path
            try:
                self._add_entry(entry, path, nesting)
            except DAMAGE as error:
                self._lose(path, f"{path} can't be read: {error}.")

    def _lose(self, path: PurePosixPath, why: str) -> None:
        """A lost source file or archive may hold the student's answer, which must not become a zero."""
        if ARCHIVE_SUFFIX.search(path.name):
            self.problems[why] = ANY_FILE
        elif path.suffix.lower() in SOURCE_SUFFIXES:
            self.problems[why] = path.name
        else:
            self.notes.append(why)

    def _add_entry(self, entry: Entry, path: PurePosixPath, nesting: int) -> None:
        if entry.kind == "folder":
            return
        if ".." in path.parts:
            self._lose(path, f"{path} was left out: it points outside the submission.")
        elif entry.kind == "link":
            self._lose(path, f"{path} was left out: it is a link or a special file.")
        elif ARCHIVE_SUFFIX.search(path.name):
            self._add_archive(entry, path, nesting + 1)
        elif entry.size > MAX_SOURCE_BYTES:
            self._lose(path, f"{path} was left out: it is over {MAX_SOURCE_BYTES // MEGABYTE} MB.")
        else:
            self._add_file(path, entry.read())

    def _add_file(self, path: PurePosixPath, data: bytes) -> None:
        self._file_bytes += len(data)
        if self._file_bytes > MAX_SUBMISSION_BYTES:
            raise _OverLimitError(f"{MAX_SUBMISSION_BYTES // MEGABYTE} MB")
        # Two versions under one name are both kept, so that neither is chosen by accident.
        place, copy = path, 1
        while self.files.setdefault(place, data) != data:
            copy += 1
            place = path.with_name(f"{path.stem} ({copy}){path.suffix}")

    def _spend_on_archives(self, size: int) -> None:
        self._archive_bytes += size
        if self._archive_bytes > MAX_ARCHIVE_BYTES:
            raise _OverLimitError(f"{MAX_ARCHIVE_BYTES // MEGABYTE} MB of archives")

    def _add_archive(self, entry: Entry, path: PurePosixPath, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise _OverLimitError(f"{MAX_NESTING} archives inside each other")
        self._spend_on_archives(entry.size)
        packed, suffix = io.BytesIO(entry.read()), path.suffix.lower()
        folder = path.with_name(path.name.replace(".", "_"))
        if suffix == ".zip":
            with zipfile.ZipFile(packed) as archive:
                self._add(zip_entries(archive), folder, nesting)
        elif suffix in _DECOMPRESSORS:
            # Unpacked first, because tarfile would take a header of any size into memory.
            plain = io.BytesIO()
            with _DECOMPRESSORS[suffix](packed) as stream:
                while block := stream.read(MEGABYTE):
                    self._spend_on_archives(plain.write(block))
            plain.seek(0)
            with tarfile.open(fileobj=plain, mode="r:") as tar:
                self._add(_tar_entries(tar), folder, nesting)
        else:
            raise ValueError("only zip and tar archives are opened")
