"""What the gradebook sheets of Canvas and Moodle have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta

from warpgrade.batch.submission import Platform, Student
from warpgrade.batch.tables import Row


@dataclass
class Seat:
    """A student's row in the sheet."""

    student: Student
    row: Row
    aliases: list[str]  # Student number, login and e-mail address.
    groups: list[str]
    marked_late: bool = False
    late_by: timedelta | None = None  # Where the sheet says; zero when on time.


@dataclass(frozen=True)
class Mark:
    points: float | None  # On the sheet's scale. None is excused.
    comment: str


class Sheet(ABC):
    platform: Platform
    import_advice: str
    seats: list[Seat]
    maximum: float | None

    @abstractmethod
    def filled(self, marks: Mapping[str, Mark]) -> list[list[str]]:
        """The rows to import, with marks by seat id. Everyone else's grade must stay as it is."""
