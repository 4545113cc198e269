"""Matches the students of a download with the rows of the TA's sheet."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path

from warpgrade.batch.platforms import PLATFORMS
from warpgrade.batch.platforms.base import Download
from warpgrade.batch.sheet import RosterRow, Sheet
from warpgrade.batch.submission import Student, Submission
from warpgrade.errors import WarpgradeError


@dataclass
class Enrolment:
    """One row of grades.csv. With no submission the student is missing; with no row in the sheet, unknown."""

    student: Student
    submission: Submission | None = None
    roster_row: RosterRow | None = None


def read_sheet(path: Path, column: str | None) -> Sheet:
    sheet = next(filter(None, (platform.read_sheet(path, column) for platform in PLATFORMS)), None)
    if sheet is None:
        known = " or ".join(
            platform.sheet_description for platform in PLATFORMS if platform.sheet_description
        )
        raise WarpgradeError(f"{path} is not a sheet that warpgrade can fill in. Give --sheet {known}.")
    seen = set()
    for roster_row in sheet.roster_rows:
        if roster_row.student.id in seen:
            raise WarpgradeError(
                f"{path}:{roster_row.row.line}: the student {roster_row.student.id} has a row already."
            )
        seen.add(roster_row.student.id)
    return sheet


def enrol(download: Download, sheet: Sheet | None) -> list[Enrolment]:
    """Every student of either, once, in a fixed order."""
    work = [(s, submission) for submission in download.submissions.values() for s in submission.students]
    find = download.platform.finder(sheet) if sheet else lambda _: []
    found = {student: find(student) for student, _ in work}
    claims = Counter(roster_row.student.id for roster_rows in found.values() for roster_row in roster_rows)

    same_ids = sheet is not None and sheet.platform == download.platform.name
    enrolments, unknown = [], []
    for student, submission in work:
        roster_rows = [roster_row for roster_row in found[student] if claims[roster_row.student.id] == 1]
        for roster_row in roster_rows:
            known = roster_row.student
            named = known if same_ids else replace(student, name=known.name, section=known.section)
            enrolments.append(Enrolment(named, submission, roster_row))
        if not roster_rows:
            unknown.append(Enrolment(student, submission))
    missing = (
        [
            Enrolment(roster_row.student, roster_row=roster_row)
            for roster_row in sheet.roster_rows
            if claims[roster_row.student.id] != 1
        ]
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
