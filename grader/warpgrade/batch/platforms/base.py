"""All that the rest of a batch knows of a platform."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from warpgrade.batch.sheet import RosterRow, Sheet
from warpgrade.batch.submission import Item, Student, Submission
from warpgrade.batch.tables import id_key

Finder = Callable[[Student], list[RosterRow]]


class Platform:
    """One that only has a gradebook sets `name` and `sheet_description`, and defines `read_sheet`."""

    name: str
    sheet_description = ""  # For a TA whose sheet no platform recognises.
    lateness_advice = ""  # What it needs to tell who was late, if that is not in the download.
    upload_advice = ""  # Where it takes an archive of feedback.

    def split(self, items: list[Item], roster: Collection[str]) -> "Download | None":
        """The submissions among the items at the top of a download, if that is this platform's."""
        return None

    def read_sheet(self, path: Path, column: str | None) -> Sheet | None:
        """None if the file is not this platform's gradebook."""
        return None

    def finder(self, sheet: Sheet) -> Finder:
        """Gives the rows that a student's work belongs to: one, all of a group's, or none when in doubt."""
        by_alias = sheet.index(lambda roster_row: map(id_key, roster_row.aliases))
        return lambda student: only_one(
            roster_row for key in (student.email, student.id) for roster_row in by_alias.get(id_key(key), [])
        )

    def feedback_file(self, page: str, summary: str) -> str:
        """What goes into the archive of feedback, given a page and the same grade in plain text."""
        return page


def only_one(roster_rows: Iterable[RosterRow]) -> list[RosterRow]:
    distinct = {roster_row.student.id: roster_row for roster_row in roster_rows}
    return list(distinct.values()) if len(distinct) == 1 else []


@dataclass
class Download:
    platform: Platform
    submissions: dict[str, Submission] = field(default_factory=dict)
    unclaimed: list[str] = field(default_factory=list)  # Files that belong to no student.
    unmatched_advice: str = "no single row of the sheet matches. Link one with same_as in adjustments.csv."

    def of(self, *students: Student) -> Submission:
        return self.submissions.setdefault(students[0].id, Submission(list(students)))

    def if_most_fit(self, items: Collection[Item]) -> "Download | None":
        return self if self.submissions and len(self.unclaimed) <= len(items) / 2 else None
