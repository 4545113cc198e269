"""What the gradebook sheets of Canvas and Moodle have in common."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from warpgrade.batch.submission import Student
from warpgrade.batch.tables import Row


@dataclass
class Seat:
    """A student's row in the sheet."""

    student: Student
    row: Row
    aliases: list[str]  # Student number, login and e-mail address.
    grade: str  # As it stands in the LMS.
    group: str = ""
    marked_late: bool = False
    late_by: timedelta | None = None  # Where the sheet says; zero when on time.
    attempt: str | None = None  # What it says of the submission, if anything. Empty: that there is none.
    is_draft: bool = False


@dataclass(frozen=True)
class Mark:
    points: float | None  # On the sheet's scale. None is excused.
    comment: str


class Sheet(ABC):
    platform: str
    import_advice: str
    allows_extra_credit: bool
    seats: list[Seat]
    maximum: float | None

    @abstractmethod
    def filled(self, marks: Mapping[str, Mark]) -> list[list[str]]:
        """The rows to import, with marks by seat id. Everyone else's grade must stay as it is."""

    def index(self, keys: Callable[[Seat], Iterable[str]]) -> dict[str, list[Seat]]:
        index = defaultdict(list)
        for seat in self.seats:
            for key in set(keys(seat)) - {""}:
                index[key].append(seat)
        return dict(index)
