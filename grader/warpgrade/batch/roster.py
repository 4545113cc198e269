"""Matches the students of a download with the rows of the TA's sheet."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from warpgrade.batch.platforms import PLATFORMS
from warpgrade.batch.platforms.base import Download
from warpgrade.batch.sheet import Seat, Sheet
from warpgrade.batch.submission import Student, Submission
from warpgrade.errors import WarpgradeError


@dataclass
class Enrolment:
    """One row of grades.csv. With no submission the student is missing; with no seat, unknown."""

    student: Student
    submission: Submission | None = None
    seat: Seat | None = None


def read_sheet(path: Path, column: str | None) -> Sheet:
    sheet = next(filter(None, (platform.read_sheet(path, column) for platform in PLATFORMS)), None)
    if sheet is None:
        raise WarpgradeError(
            f"{path} is neither Canvas's gradebook export (with the columns Student and ID) nor "
            "Moodle's grading worksheet (with Identifier and Grade)."
        )
    seen = set()
    for seat in sheet.seats:
        if seat.student.id in seen:
            raise WarpgradeError(f"{path}:{seat.row.line}: the student {seat.student.id} has a row already.")
        seen.add(seat.student.id)
    return sheet


def enrol(download: Download, sheet: Sheet | None) -> list[Enrolment]:
    """Every student of either, once, in a fixed order."""
    work = [(s, submission) for submission in download.submissions.values() for s in submission.students]
    find = download.platform.finder(sheet) if sheet else lambda _: []
    found = {student: find(student) for student, _ in work}
    claims = Counter(seat.student.id for seats in found.values() for seat in seats)

    same_ids = sheet is not None and sheet.platform == download.platform.name
    enrolments, unknown = [], []
    for student, submission in work:
        seats = [seat for seat in found[student] if claims[seat.student.id] == 1]
        for seat in seats:
            known = seat.student
            named = known if same_ids else replace(student, name=known.name, section=known.section)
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
