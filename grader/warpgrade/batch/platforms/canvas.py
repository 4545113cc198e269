"""Canvas: the names in its zip of submissions, and its gradebook export."""

import math
import re
import statistics
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from warpgrade.batch.archives import ARCHIVE_SUFFIX
from warpgrade.batch.platforms.base import Download, Finder, Platform
from warpgrade.batch.sheet import Mark, RosterRow, Sheet
from warpgrade.batch.submission import Item, Student, Submission
from warpgrade.batch.tables import Table, as_number, as_text, id_key, plain, read_table
from warpgrade.errors import WarpgradeError
from warpgrade.submission import original_name

_ANONYMOUS = re.compile(
    r"(?P<owner>(LATE_)?anon)_(?P<id>[A-Za-z0-9]+)_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)"
)
_IDS = re.compile(
    r"(?P<owner>.*?)_(?P<id>\d+)_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html)", re.S
)
# What Canvas adds to a name that the student has uploaded before.
_REPEATED = re.compile(r"-([1-9]\d?|[\da-f]{8}-[\da-f-]{27})\.")
_HEADERS = (".h", ".cuh", ".hpp", ".inc", ".inl")
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


class _Upload(NamedTuple):
    owner: str
    id: str
    attachment: str | None  # None, like `file`, for text or a link.
    file: str | None

    @property
    def is_anonymous(self) -> bool:
        return self.owner in ("anon", "LATE_anon")

    @property
    def student(self) -> Student:
        return Student(self.id, "" if self.is_anonymous else self.owner.removesuffix("_LATE"))


def _readings(name: str) -> list[_Upload]:
    """Of `<name>[_LATE]_<user>_<attachment>_<file>`.

    Canvas takes numbers out of the middle of a name, but not from its end, as in team_101. A file's name may
    begin with a number too. No later numbers count, so no file can be named into another's submission.
    """
    match = _ANONYMOUS.fullmatch(name) or _IDS.fullmatch(name)
    if not match:
        return []
    first = _Upload(match["owner"], match["id"], match["attachment"], match["file"])
    later = _IDS.fullmatch(f"_{first.attachment}_{first.file}")
    if not later or later["owner"] or first.is_anonymous or first.owner.endswith("_LATE"):
        return [first]
    return [first, _Upload(f"{first.owner}_{first.id}", later["id"], later["attachment"], later["file"])]


def _uploads(names: Sequence[str], roster: Collection[str]) -> list[_Upload | None]:
    """Where a name can be read in two ways, the roster and the other names decide."""
    readings = list(map(_readings, names))
    uses = Counter(upload.attachment for each in readings for upload in each)
    # Attachments are numbered as they arrive, so those of one assignment lie close together.
    sure = [int(each[0].attachment) for each in readings if len(each) == 1 and each[0].attachment]
    usual = statistics.median_low(sure) if sure else None

    def likelihood(upload: _Upload) -> tuple[bool, bool, bool]:
        if usual is None or not upload.attachment:
            fits = len(upload.id) > 3
        else:
            fits = abs(math.log(int(upload.attachment) + 1) - math.log(usual + 1)) < math.log(2)
        return upload.id in roster, not upload.attachment or uses[upload.attachment] == 1, fits

    def choose(each: list[_Upload]) -> _Upload | None:
        # With nothing else to go by, a short number is a group's.
        return max(each, key=lambda u: (likelihood(u), min(len(u.id), 4)), default=None)

    return list(map(choose, readings))


def _numbered_by_canvas(uploads: Sequence[_Upload]) -> bool:
    """In ann_2026_03_01.zip or lab_3_2026_bob.zip the numbers are shared, and would merge the class."""
    students = {upload.student for upload in uploads}
    numbers = {(upload.student.id, upload.attachment) for upload in uploads}
    return len({student.id for student in students}) > len(students) / 2 and len(numbers) > len(uploads) / 2


def _note_upload(submission: Submission, upload: _Upload) -> None:
    submission.marked_late |= "LATE" in upload.owner.split("_")
    submission.partial = True
    if not upload.file:
        submission.problems.append("The student entered text or a link in Canvas, not a file.")
        return
    # Canvas takes the first two parts that are numbers for the user and the attachment.
    owner = "anon" if upload.is_anonymous else upload.student.name.replace("_", "")
    owner = f"group{owner}" if owner.isdecimal() else owner
    submission.feedback_name = f"{owner}_{upload.id}_{upload.attachment}_feedback.html"
    # An archive holds a whole attempt, and lab-3.zip is most likely the student's own name for it.
    if _REPEATED.search(upload.file) and not ARCHIVE_SUFFIX.search(upload.file):
        submission.lacks_advice = (
            "This looks like a resubmission, and Canvas downloads the latest attempt alone. "
            "Put the files of earlier attempts, from SpeedGrader, in manual/ID."
        )


class Canvas(Platform):
    name = "Canvas"
    sheet_description = "Canvas's gradebook export (with the columns Student and ID)"
    upload_advice = 'on the assignment\'s page, with "Re-Upload Submissions"'

    def split(self, items: list[Item], roster: Collection[str]) -> Download | None:
        download = Download(self)
        uploads = _uploads([item.name if item.file else "" for item in items], roster)
        if not _numbered_by_canvas([upload for upload in uploads if upload]):
            return None
        second_names = []
        for item, upload in zip(items, uploads, strict=True):
            if not (item.file and upload):
                download.unclaimed.append(item.name)
                continue
            submission = download.of(upload.student)
            _note_upload(submission, upload)
            if not upload.file:
                continue
            submission.parts.append([item.file.moved_to(upload.file)])
            original = original_name(upload.file)
            if original != upload.file and original.endswith(_HEADERS):
                second_names.append((submission, item.file.moved_to(original)))
                submission.notes.append(f"{upload.file} was renamed to {original}.")
        # An #include may mean either name, since tile-2.h could be the student's own choice. These come last,
        # so that a file that really has the name keeps it.
        for submission, entry in second_names:
            submission.parts.append([entry])
        if any(upload and upload.is_anonymous for upload in uploads):
            download.unmatched_advice = (
                "the download is anonymous, and Canvas's gradebook has no anonymous ids. Turn off anonymous "
                "grading or post the grades, and download again; or enter final.csv in SpeedGrader."
            )
        return download.if_most_fit(items)

    def read_sheet(self, path: Path, column: str | None) -> Sheet | None:
        table = read_table(path, _is_header)
        return CanvasSheet(table, column) if table else None

    def finder(self, sheet: Sheet) -> Finder:
        by_id = sheet.index(
            lambda roster_row: [id_key(roster_row.student.id)] * (sheet.platform == self.name)
        )
        return lambda student: by_id.get(id_key(student.id), [])

    def feedback_file(self, page: str, summary: str) -> str:
        """Canvas shows the page under the name of the student's own file, so it must read as text too."""
        text = summary.replace("<", "(").replace(">", ")")
        advice = "For the whole report, rename this file to feedback.html and open it."
        return f"<!--\n{text}\n\n{advice}\n-->\n{page}"


def _is_header(cells: list[str], _next: list[str]) -> bool:
    titles = set(map(plain, cells))
    return "id" in titles and bool(titles & {"student", "lastname"})


class CanvasSheet(Sheet):
    platform = Canvas.name
    import_advice = "Before a second import, give --sheet a new export, which shows grades entered by hand."

    def __init__(self, table: Table, column: str | None) -> None:
        self._table = table
        self._identity = {t: i for t in _IDENTITY if (i := table.column(t)) is not None}
        self._column = self._assignment_column(column)
        self.roster_rows = []
        for row in table.rows:
            user = table.cell(row, "ID")
            names = (table.cell(row, title) for title in ("Student", "LastName", "FirstName"))
            name = ", ".join(filter(None, names))
            if plain(name) == "pointspossible":
                self.maximum = table.number(row, self._column)
            elif user.isdecimal():
                aliases = [table.cell(row, "SIS User ID"), table.cell(row, "SIS Login ID")]
                student = Student(user, name, section=table.cell(row, "Section"))
                self.roster_rows.append(RosterRow(student, row, aliases, row.cells[self._column]))
            elif user:
                raise table.error(row, f'"{user}" is not a Canvas ID. Export the gradebook again.')

    def _assignment_column(self, wanted: str | None) -> int:
        """Canvas ends an assignment's title with its number. Totals and notes have none."""
        titles = {
            index: match
            for index, title in enumerate(self._table.header)
            if (match := re.fullmatch(r"(.*)\((\d+)\)", title, re.S))
        }
        chosen = [
            index
            for index, match in titles.items()
            if wanted is None or plain(wanted) in map(plain, match.group(0, 1, 2))
        ]
        if len(chosen) != 1:
            offered = ", ".join(f'"{match[0]}"' for match in titles.values()) or "none"
            raise WarpgradeError(
                f"{self._table.path}: name the assignment to fill in with --column. The sheet has: {offered}."
            )
        return chosen[0]

    def filled(self, marks: Mapping[str, Mark]) -> list[list[str]]:
        """Canvas imports every cell, blank or stale, so other columns and students are left out."""
        identity = self._identity.values()
        rows = [[*self._identity, self._table.header[self._column]]]
        if self.maximum is not None:
            rows.append(["Points Possible", *[""] * (len(identity) - 1), as_number(self.maximum)])
        for roster_row in self.roster_rows:
            if mark := marks.get(roster_row.student.id):
                grade = "EX" if mark.points is None else as_number(mark.points)
                rows.append([*(as_text(roster_row.row.cells[i]) for i in identity), grade])
        return rows
