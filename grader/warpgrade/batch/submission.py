"""Who handed in what, as a download tells it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from warpgrade.batch.entries import Entry


@dataclass(frozen=True)
class Item:
    """A file or a folder at the top of a download."""

    name: str
    file: Entry | None = None
    inside: Iterable[Entry] = ()
    on_disk: Path | None = None  # Of a folder that is not in a zip.


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""
    section: str = ""

    @property
    def label(self) -> str:
        """Names are not unique, so the id goes with them."""
        return f"{self.name} ({self.id})" if self.name not in ("", self.id) else self.id


@dataclass
class Submission:
    """One piece of work. A group's has several students where the platform lists them."""

    students: list[Student]
    # Each part is walked only when the submission is unpacked, so a class is never in memory.
    parts: list[Iterable[Entry]] = field(default_factory=list)
    staff_parts: list[Iterable[Entry]] = field(default_factory=list)  # From manual/ID.
    submitted: datetime | None = None  # Where the platform gives the time, but not the student's deadline.
    marked_late: bool = False
    is_in_sheet: bool = False  # The platform's sheet says when it came, and whether it is a draft.
    partial: bool = False  # The platform leaves out the files of earlier attempts.
    lacks_advice: str = ""  # Why a task with no file may have one in the platform, and what to do.
    zero_advice: str = ""  # The same for a score of zero.
    clone: Path | None = None
    feedback_name: str = ""  # Under which the platform takes a page for these students.
    notes: list[str] = field(default_factory=list)  # For students and staff.
    flags: list[str] = field(default_factory=list)  # For staff.
    problems: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.students[0].id
