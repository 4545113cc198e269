"""Recognises what a TA downloaded, and splits it into submissions."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from warpgrade.batch import canvas, gradescope_export, moodle
from warpgrade.batch.archives import (
    ARCHIVE_SUFFIX,
    DAMAGE,
    MAX_ARCHIVE_BYTES,
    MAX_NESTING,
    SOURCE_SUFFIXES,
    Entry,
    folder_entries,
    is_clutter,
    tidy_name,
    zip_entries,
)
from warpgrade.batch.store import is_batch_folder
from warpgrade.batch.submission import Download, Item, Student
from warpgrade.errors import WarpgradeError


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
            items.append(Item(str(name), inside=_Folder(path)))
        elif path.is_file():
            items.append(Item(str(name), Entry(name, "file", path.stat().st_size, path.read_bytes)))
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


def _is_work(item: Item) -> bool:
    return item.file is None or ARCHIVE_SUFFIX.search(item.name) is not None


def _from_platform(items: list[Item], roster: Collection[str]) -> Download | None:
    if any(item.name == gradescope_export.METADATA for item in items):
        return gradescope_export.split(items)
    for download in (moodle.split(items), canvas.split(items, roster)):
        if download.submissions and len(download.strays) <= len(items) / 2:
            return download
    return None


def from_folders(items: list[Item], parent: str = "") -> Download:
    download = Download("folders")
    # GitHub Classroom clones into <slug>-submissions/<slug>-<login>.
    slug = parent.removesuffix("submissions") if parent.endswith("-submissions") else ""
    for item in items:
        if not _is_work(item):
            download.strays.append(item.name)
            continue
        name = ARCHIVE_SUFFIX.sub("", item.name) if item.file else item.name
        student = Student(name.removeprefix(slug) or name)
        download.of(student).parts.append([item.file] if item.file else item.inside)
    return download


def _items_within(item: Item) -> list[Item]:
    if isinstance(item.inside, _Folder):
        return items_on_disk(item.inside.path)
    if item.file and item.name.lower().endswith(".zip") and item.file.size <= MAX_ARCHIVE_BYTES:
        with suppress(*DAMAGE):  # As a submission, it is reported with the others.
            return _items_among(zip_entries(zipfile.ZipFile(io.BytesIO(item.file.read()))))
    return _items_among(item.inside)


def _split(items: list[Item], name: str, roster: Collection[str], depth: int = 0) -> Download:
    if download := _from_platform(items, roster):
        return download
    work = [item for item in items if _is_work(item)]
    if len(work) == 1 and depth < MAX_NESTING:
        # A lone folder or zip is the wrapping of a class, unless it looks like one student's work.
        inner = _items_within(work[0])
        download = _split(inner, ARCHIVE_SUFFIX.sub("", work[0].name), roster, depth + 1)
        own_work = any(_is_source(item) or item.name == "student" for item in inner)
        if download.platform != "folders" or (len(download.submissions) > 1 and not own_work):
            return download
    return from_folders(items, name)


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
