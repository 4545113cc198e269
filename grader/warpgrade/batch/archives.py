"""Reads a submission's files out of folders, archives and notebooks, into memory and within limits.

Nothing here writes to disk, so a hostile archive has no way to reach another file.
"""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import PurePosixPath
from typing import IO

from warpgrade.batch.entries import Entry, entry_of, tar_entries, zip_entries
from warpgrade.batch.notebooks import notebook_entries
from warpgrade.submission import MAX_ENTRIES, MAX_SOURCE_BYTES, PROJECT_FOLDERS, is_hidden

MEGABYTE = 1 << 20
# Far above any honest submission, and low enough that a zip bomb costs little memory or time.
MAX_SUBMISSION_BYTES = 64 * MEGABYTE
MAX_ARCHIVE_BYTES = 256 * MEGABYTE
MAX_FILES = 5000
MAX_NESTING = 4
MAX_DEPTH = 40

ANY_FILE = ""  # What a problem has cost, where nobody can tell.

SOURCE_SUFFIXES = {".cu", ".cuh", ".h", ".hpp", ".cpp", ".cc", ".cxx", ".c", ".inc", ".inl"}
# Canvas and browsers put their "-1" and " (1)" between ".tar" and ".gz".
ARCHIVE_SUFFIX = re.compile(
    r"\.(zip|rar|7z|t[gx]z|tbz2?|tzst|ipynb|tar([- (][-\w ()]*)?(\.(gz|bz2|xz|zst))?|gz|bz2|xz|zst)$", re.I
)
# These are zips too, but hold no file of the student's.
_DOCUMENT_SUFFIX = re.compile(r"\.((doc|xls|ppt)[xm]|od[tspg]|pages|key|numbers|npz|pth?|jar|whl)$", re.I)
_HEAD_BYTES = 512
_SIGNATURES = {
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "tar": rb".{257}ustar(\x0000|  \x00)",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "rar": rb"Rar!\x1a\x07",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "notebook": rb'(\xef\xbb\xbf)?\s*\{\s*"(cells|nbformat)"\s*:',
}
_DECOMPRESSORS: dict[str, Callable[[IO[bytes]], io.BufferedIOBase]] = {
    "gzip": lambda packed: gzip.GzipFile(fileobj=packed),
    "bzip2": bz2.BZ2File,
    "xz": lzma.LZMAFile,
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


def _packing_of(head: bytes) -> str | None:
    return next((kind for kind, signature in _SIGNATURES.items() if re.match(signature, head, re.S)), None)


def packing(entry: Entry) -> str | None:
    """The kind of archive that a file is. Its content tells, and failing that its name."""
    if entry.kind != "file" or _DOCUMENT_SUFFIX.search(entry.path.name):
        return None
    by_name = {".zip": "zip", ".tar": "tar", ".ipynb": "notebook"}.get(entry.path.suffix.lower())
    unknown = "unknown" if ARCHIVE_SUFFIX.search(entry.path.name) else None
    return _packing_of(entry.read(_HEAD_BYTES)) or by_name or unknown


def reason(error: Exception) -> str:
    """Without the path, which is the staff's."""
    return error.strerror if isinstance(error, OSError) and error.strerror else str(error)


class _OverLimitError(Exception):
    pass


def _may_be_work(path: PurePosixPath) -> bool:
    return path.suffix.lower() in SOURCE_SUFFIXES or ARCHIVE_SUFFIX.search(path.name) is not None


def _without_our_files(entries: Iterable[Entry]) -> Iterator[Entry]:
    """Many students hand in their whole copy of the project, with its build and its data."""
    listed = list(islice(entries, MAX_ENTRIES + 1))
    if len(listed) > MAX_ENTRIES:
        raise _OverLimitError(f"{MAX_FILES} files")
    if any(len(entry.path.parts) > MAX_DEPTH for entry in listed):
        raise _OverLimitError(f"{MAX_DEPTH} folders inside each other")
    projects = [entry.path.parent for entry in listed if entry.path.name == "assignment.toml"]
    ours = {project / name for project in projects for name in PROJECT_FOLDERS}
    theirs = (entry for entry in listed if ours.isdisjoint(entry.path.parents))
    # Tools fill hidden folders with more than the limits allow.
    return (entry for entry in theirs if not is_hidden(entry.path) or _may_be_work(entry.path))


@dataclass
class Contents:
    """A submission's files. After a problem, some of what the student sent may be missing."""

    everything: bool = False  # Also what hidden folders and a copy of the project hold.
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
            self.problems[f"The submission can't be read: {reason(error)}."] = ANY_FILE

    def _add(self, entries: Iterable[Entry], folder: PurePosixPath, nesting: int) -> None:
        for entry in entries if self.everything else _without_our_files(entries):
            self._entries += 1
            if self._entries > MAX_FILES:
                raise _OverLimitError(f"{MAX_FILES} files")
            path, kind = folder / entry.path, None
            try:
                kind = packing(entry)
                self._add_entry(entry, kind, path, nesting)
            except DAMAGE as error:
                self._lose(path, f"{path} can't be read: {reason(error)}.", kind)

    def _lose(self, path: PurePosixPath, why: str, kind: str | None = None) -> None:
        """A lost source file or archive may hold the student's answer, which must not become a zero."""
        if kind or ARCHIVE_SUFFIX.search(path.name):
            self.problems[why] = ANY_FILE
        elif path.suffix.lower() in SOURCE_SUFFIXES:
            self.problems[why] = path.name
        else:
            self.notes.append(why)

    def _add_entry(self, entry: Entry, kind: str | None, path: PurePosixPath, nesting: int) -> None:
        if entry.kind == "folder":
            return
        if ".." in path.parts:
            self._lose(path, f"{path} was left out: it points outside the submission.")
        elif entry.kind == "link":
            self._lose(path, f"{path} was left out: it is a link or a special file.")
        elif kind:
            self._add_archive(entry, kind, path, nesting + 1)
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

    def _add_archive(self, entry: Entry, kind: str, path: PurePosixPath, nesting: int) -> None:
        if nesting > MAX_NESTING:
            raise _OverLimitError(f"{MAX_NESTING} archives inside each other")
        if kind in _DECOMPRESSORS:
            self._add_compressed(entry, kind, path, nesting)
            return
        if kind not in ("zip", "tar", "notebook"):
            raise ValueError("only zip, tar, gzip, bzip2 and xz are opened")
        self._spend_on_archives(entry.size)
        packed, folder = io.BytesIO(entry.read()), path.with_name(path.name.replace(".", "_"))
        if kind == "zip":
            with zipfile.ZipFile(packed) as archive:
                self._add(zip_entries(archive), folder, nesting)
        elif kind == "tar":
            with tarfile.open(fileobj=packed, mode="r:") as tar:
                self._add(tar_entries(tar), folder, nesting)
        else:
            # Hidden, so that a file which was handed in beside the notebook comes first.
            self._add(notebook_entries(packed.getvalue()), path.with_name(f".{folder.name}"), nesting)
            self.notes.append(f"The cells of {path} were read as files.")

    def _add_compressed(self, entry: Entry, kind: str, path: PurePosixPath, nesting: int) -> None:
        with entry.open() as packed, _DECOMPRESSORS[kind](packed) as stream:
            data = stream.read(MAX_SOURCE_BYTES + 1)
            self._spend_on_archives(len(data))
            inner = _packing_of(data) or ("tar" if re.search(r"\.t(ar|[gx]z|bz)", path.name, re.I) else None)
            # A whole archive is unpacked first, because tarfile would take a header of any size into memory.
            if inner:
                data += stream.read(MAX_ARCHIVE_BYTES - self._archive_bytes + 1)
        if inner:
            self._add_archive(entry_of(path, data), inner, path, nesting + (inner in _DECOMPRESSORS))
        else:
            plain = path.with_name(ARCHIVE_SUFFIX.sub("", path.name) or path.name)
            self._add_entry(entry_of(plain, data), None, plain, nesting)
