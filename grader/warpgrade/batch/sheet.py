"""What the gradebook sheets of all platforms have in common."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from datetime import timedelta

from warpgrade.batch.submission import Student
from warpgrade.batch.tables import Row


@dataclass
class RosterRow:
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
    platform: str  # Its Platform's name.
    roster_rows: list[RosterRow]
    maximum: float | None = None  # The assignment's points, where the sheet gives them.
    allows_extra_credit = True  # Whether a grade above the maximum is imported.
    import_advice = ""  # Is printed after the line that tells the TA to import the file.

    @abstractmethod
    def filled(self, marks: Mapping[str, Mark]) -> list[list[str]]:
        """The rows to import, with marks by student id. Everyone else's grade must stay as it is."""

    def index(self, keys: Callable[[RosterRow], Iterable[str]]) -> dict[str, list[RosterRow]]:
        index = defaultdict(list)
        for roster_row in self.roster_rows:
            for key in set(keys(roster_row)) - {""}:
                index[key].append(roster_row)
        return dict(index)
