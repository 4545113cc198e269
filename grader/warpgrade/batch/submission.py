"""Who handed in what, as a download tells it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from warpgrade.batch.archives import Entry

Platform = Literal["Canvas", "Moodle", "Gradescope", "folders"]


@dataclass(frozen=True)
class Item:
    """A file or a folder at the top of a download."""

    name: str
    file: Entry | None = None
    inside: Iterable[Entry] = ()


@dataclass(frozen=True)
class Student:
    id: str
    name: str = ""
    email: str = ""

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
    submitted: datetime | None = None
    marked_late: bool = False
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.students[0].id


@dataclass
class Download:
    platform: Platform
    submissions: dict[str, Submission] = field(default_factory=dict)
    strays: list[str] = field(default_factory=list)  # Files that belong to no student.

    def of(self, *students: Student) -> Submission:
        return self.submissions.setdefault(students[0].id, Submission(list(students)))
