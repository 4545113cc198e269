"""One folder, git clone or archive per student."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass

from warpgrade.batch.archives import ARCHIVE_SUFFIX, DAMAGE, packing
from warpgrade.batch.platforms.base import Download, Finder, Platform, only_one
from warpgrade.batch.sheet import Sheet
from warpgrade.batch.submission import Item, Student
from warpgrade.batch.tables import id_key


def is_work(item: Item) -> bool:
    try:
        return not item.file or bool(ARCHIVE_SUFFIX.search(item.name) or packing(item.file))
    except DAMAGE:
        return False


def _name_key(name: str) -> str:
    """The same for "One, Student" and "student_one"."""
    return " ".join(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold())))


@dataclass
class Folders(Platform):
    parent: str = ""
    name = "folders"
    lateness_advice = "days_late in adjustments.csv, or late.due for git clones"

    def split(self, items: list[Item], roster: Collection[str] = ()) -> Download:
        download = Download(self)
        # GitHub Classroom clones into <slug>-submissions/<slug>-<login>.
        slug = self.parent.removesuffix("submissions") if self.parent.endswith("-submissions") else ""
        for item in items:
            if not is_work(item):
                download.unclaimed.append(item.name)
                continue
            name = (ARCHIVE_SUFFIX.sub("", item.name) if item.file else "") or item.name
            submission = download.of(Student(name.removeprefix(slug) or name))
            submission.parts.append([item.file.moved_to(item.name.lstrip("."))] if item.file else item.inside)
            if item.on_disk and (item.on_disk / ".git").is_dir():
                submission.clone = item.on_disk
        return download

    def finder(self, sheet: Sheet) -> Finder:
        by_id = sheet.index(lambda roster_row: map(id_key, [roster_row.student.id, *roster_row.aliases]))
        by_name = sheet.index(lambda roster_row: [_name_key(roster_row.student.name)])
        return lambda s: only_one(by_id.get(id_key(s.id), []) + by_name.get(_name_key(s.id), []))
