"""Recognises what a TA downloaded, and splits it into submissions."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from warpgrade.batch.archives import (
    ARCHIVE_SUFFIX,
    DAMAGE,
    MAX_ARCHIVE_BYTES,
    MAX_NESTING,
    SOURCE_SUFFIXES,
    packing,
)
from warpgrade.batch.entries import Entry, entry_on_disk, folder_entries, tidy_name, zip_entries
from warpgrade.batch.platforms import PLATFORMS
from warpgrade.batch.platforms.base import Download
from warpgrade.batch.platforms.folders import Folders, is_work
from warpgrade.batch.store import is_batch_folder
from warpgrade.batch.submission import Item
from warpgrade.errors import WarpgradeError
from warpgrade.submission import is_clutter


@dataclass(frozen=True)
class _Folder:
    path: Path

    def __iter__(self) -> Iterator[Entry]:
        return folder_entries(self.path)


def items_on_disk(folder: Path) -> list[Item]:
    """The TA made this level, so its links are followed."""
    items = []
    for path in sorted(folder.iterdir()):
        name = tidy_name(path.name)
        if is_clutter(path.name) or is_batch_folder(path):
            continue
        if path.is_dir():
            items.append(Item(str(name), inside=_Folder(path), on_disk=path))
        elif path.is_file():
            items.append(Item(str(name), entry_on_disk(name, path)))
        else:
            items.append(Item(str(name), Entry(name, "link")))
    return items


def _items_among(entries: Iterable[Entry]) -> list[Item]:
    folders: dict[str, list[Entry]] = defaultdict(list)
    files = []
    for entry in entries:
        first, *rest = entry.path.parts
        if rest:
            folders[first].append(entry.moved_to(*rest))
        elif entry.kind == "folder":
            folders.setdefault(first, [])
        else:
            files.append(Item(first, entry))
    return files + [Item(name, inside=inside) for name, inside in folders.items()]


def _is_source(item: Item) -> bool:
    return item.file is not None and item.file.path.suffix.lower() in SOURCE_SUFFIXES


def _items_within(item: Item) -> list[Item]:
    if item.on_disk:
        return items_on_disk(item.on_disk)
    with suppress(*DAMAGE):  # As a submission, it is reported with the others.
        if item.file and item.file.size <= MAX_ARCHIVE_BYTES and packing(item.file) == "zip":
            return _items_among(zip_entries(zipfile.ZipFile(io.BytesIO(item.file.read()))))
    return _items_among(item.inside)


def _split(items: list[Item], name: str, roster: Collection[str], depth: int = 0) -> Download:
    for platform in PLATFORMS:
        if download := platform.split(items, roster):
            return download
    work = list(filter(is_work, items))
    if len(work) == 1 and depth < MAX_NESTING:
        # A lone folder or zip is the wrapping of a class, unless it looks like one student's work.
        inner = _items_within(work[0])
        download = _split(inner, ARCHIVE_SUFFIX.sub("", work[0].name), roster, depth + 1)
        own_work = any(_is_source(item) or item.name == "student" for item in inner)
        if not isinstance(download.platform, Folders) or (len(download.submissions) > 1 and not own_work):
            return download
    return Folders(name).split(items)


@contextmanager
def open_download(source: Path, roster: Collection[str]) -> Iterator[Download]:
    """`roster` holds the ids in the TA's sheet. The folder of a batch is passed over."""
    with ExitStack() as stack:
        try:
            if source.is_dir():
                items = items_on_disk(source)
            else:
                items = _items_among(zip_entries(stack.enter_context(zipfile.ZipFile(source))))
            download = _split(items, ARCHIVE_SUFFIX.sub("", source.resolve().name), roster)
        except DAMAGE as error:
            raise WarpgradeError(
                f"{source} can't be read as a folder or a zip file of submissions: {error}"
            ) from error
        if not download.submissions:
            raise WarpgradeError(
                f"{source} holds no submissions. Give a folder with one folder or archive per "
                "student, or the zip from Canvas, Moodle or Gradescope. For one submission, "
                "use `grade`."
            )
        yield download
