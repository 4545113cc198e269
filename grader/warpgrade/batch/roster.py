"""Matches the students of a download with the rows of the TA's sheet."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from warpgrade.batch import canvas, moodle
from warpgrade.batch.sheet import Seat, Sheet
from warpgrade.batch.submission import Download, Student, Submission
from warpgrade.batch.tables import id_key, plain, read_table
from warpgrade.errors import WarpgradeError


@dataclass
class Enrolment:
    """One row of grades.csv. With no submission the student is missing; with no seat, unknown."""

    student: Student
    submission: Submission | None = None
    seat: Seat | None = None


def read_sheet(path: Path, column: str | None) -> Sheet:
    if table := read_table(path, canvas.is_header):
        sheet: Sheet = canvas.CanvasSheet(table, column)
    elif table := read_table(path, moodle.is_header):
        sheet = moodle.MoodleSheet(table, column)
    else:
        raise WarpgradeError(
            f"{path} is neither Canvas's gradebook export (with the columns Student and ID) nor "
            "Moodle's grading worksheet (with Identifier and Grade)."
        )
    seen = set()
    for seat in sheet.seats:
        if seat.student.id in seen:
            raise table.error(seat.row, f"the student {seat.student.id} has a row already.")
        seen.add(seat.student.id)
    return sheet


def _name_key(name: str) -> str:
    """The same for "One, Student" and "student_one"."""
    return " ".join(sorted(re.findall(r"[^\W_]+", unicodedata.normalize("NFC", name).casefold())))


def _index(seats: list[Seat], keys: Callable[[Seat], Iterable[str]]) -> dict[str, list[Seat]]:
    index = defaultdict(list)
    for seat in seats:
        for key in set(keys(seat)) - {""}:
            index[key].append(seat)
    return dict(index)


def _may_be(name: str, seat: Seat) -> bool:
    """Blind marking has no names, and puts the identifier's word in their place."""
    return plain(seat.student.name) in name or any(
        plain(cell) == name + seat.student.id for cell in seat.row.cells
    )


def _finder(sheet: Sheet, download: Download) -> Callable[[Student], list[Seat]]:
    """The rows that a student's work belongs to: one, all of a group's, or none when in doubt."""
    seats = sheet.seats
    by_id = _index(seats, lambda seat: [id_key(seat.student.id)])
    by_group = _index(seats, lambda seat: map(plain, seat.groups))
    by_alias = _index(seats, lambda seat: map(id_key, seat.aliases))
    by_name = _index(seats, lambda seat: [_name_key(seat.student.name)])

    def find(student: Student) -> list[Seat]:
        if download.platform == sheet.platform == "Moodle":
            # Groups are numbered apart from participants, so a number alone proves nothing.
            name = plain(student.name)
            numbered = by_id.get(id_key(student.id), [])
            return by_group.get(name) or [seat for seat in numbered if not by_group or _may_be(name, seat)]
        if download.platform == sheet.platform:
            return by_id.get(id_key(student.id), [])
        found = by_alias.get(id_key(student.email), [])
        if download.platform in ("Gradescope", "folders"):
            found = found + by_alias.get(id_key(student.id), [])
        if download.platform == "folders":
            found = found + by_id.get(id_key(student.id), []) + by_name.get(_name_key(student.id), [])
        return found[:1] if len({seat.student.id for seat in found}) == 1 else []

    return find


def enrol(download: Download, sheet: Sheet | None) -> list[Enrolment]:
    """Every student of either, once, in a fixed order."""
    work = [(s, submission) for submission in download.submissions.values() for s in submission.students]
    find = _finder(sheet, download) if sheet else lambda _: []
    found = {student: find(student) for student, _ in work}
    claims = Counter(seat.student.id for seats in found.values() for seat in seats)

    same_ids = sheet is not None and sheet.platform == download.platform
    enrolments, unknown = [], []
    for student, submission in work:
        seats = [seat for seat in found[student] if claims[seat.student.id] == 1]
        for seat in seats:
            named = seat.student if same_ids else replace(student, name=seat.student.name)
            enrolments.append(Enrolment(named, submission, seat))
        if not seats:
            unknown.append(Enrolment(student, submission))
    missing = (
        [Enrolment(seat.student, seat=seat) for seat in sheet.seats if claims[seat.student.id] != 1]
        if sheet
        else []
    )

    # The download and the sheet may use one number for two people.
    taken = {enrolment.student.id for enrolment in enrolments}
    for others, label in ((unknown, "unknown"), (missing, "missing")):
        for other in others:
            if other.student.id in taken:
                other.student = replace(other.student, id=f"{other.student.id} ({label})")
            taken.add(other.student.id)
            enrolments.append(other)
    return sorted(enrolments, key=lambda enrolment: natural_order(enrolment.student.id))


def natural_order(text: str) -> tuple[str, str]:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text
