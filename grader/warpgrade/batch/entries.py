"""Lists what folders and archives hold, without reading it. Links are never followed out of a submission."""

import io
import os
import stat
import tarfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Literal

from warpgrade.batch.store import is_batch_folder
from warpgrade.submission import is_clutter


@dataclass(frozen=True)
class Entry:
    """One item of a folder or an archive. Its bytes are read only on demand."""

    path: PurePosixPath
    kind: Literal["file", "folder", "link"]
    size: int = 0
    open: Callable[[], IO[bytes]] = io.BytesIO

    def read(self, most: int | None = None) -> bytes:
        with self.open() as stream:
            # One byte more, so that a zip's checksum is reached.
            return stream.read(self.size + 1 if most is None else most)

    def moved_to(self, *parts: str) -> "Entry":
        return replace(self, path=PurePosixPath(*parts))


def entry_of(path: PurePosixPath, data: bytes) -> Entry:
    return Entry(path, "file", len(data), partial(io.BytesIO, data))


def entry_on_disk(path: PurePosixPath, file: Path) -> Entry:
    return Entry(path, "file", file.stat().st_size, lambda: file.open("rb"))


def tidy_name(name: str) -> PurePosixPath:
    # Windows writes backslashes, and macOS decomposes accents.
    text = os.fsencode(name).decode(errors="replace").replace("\\", "/").replace("\0", "_")
    return PurePosixPath(unicodedata.normalize("NFC", text).lstrip("/"))


def without_clutter(entries: Iterable[Entry]) -> Iterator[Entry]:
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
                yield entry_on_disk(path, item)
            else:
                yield Entry(path, "link")


def _zip_name(member: zipfile.ZipInfo) -> str:
    """Canvas and macOS write UTF-8 names without the flag that says so."""
    utf8_flag = 0x800
    if member.flag_bits & utf8_flag:
        return member.filename
    return member.filename.encode("cp437").decode(errors="replace")


def zip_entries(archive: zipfile.ZipFile) -> Iterator[Entry]:
    def stream(member: zipfile.ZipInfo) -> IO[bytes]:
        # zipfile bounds the output of these two methods alone.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("it is packed with a method other than deflate")
        return archive.open(member)

    def entry(member: zipfile.ZipInfo) -> Entry:
        path = tidy_name(_zip_name(member))
        if member.filename.endswith(("/", "\\")):
            return Entry(path, "folder")
        if stat.S_ISLNK(member.external_attr >> 16):
            return Entry(path, "link")
        return Entry(path, "file", member.file_size, partial(stream, member))

    return without_clutter(map(entry, archive.infolist()))


def tar_entries(archive: tarfile.TarFile) -> Iterator[Entry]:
    def entry(member: tarfile.TarInfo) -> Entry:
        path = tidy_name(member.name)
        if member.isfile():
            return Entry(path, "file", member.size, lambda: archive.extractfile(member) or io.BytesIO())
        return Entry(path, "folder" if member.isdir() else "link")

    return without_clutter(map(entry, archive))
