"""Canvas: the names in its zip of submissions, and its gradebook export."""

import re
from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from warpgrade.batch.sheet import Mark, Seat, Sheet
from warpgrade.batch.submission import Download, Item, Student
from warpgrade.batch.tables import Table, as_number, as_text, plain
from warpgrade.batch.unpacking import original_name
from warpgrade.errors import WarpgradeError

_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?P<attachment>\d+)_(?P<file>.+)")
_IDS = re.compile(r"(?=_(?P<id>\d+)_(?:(?P<attachment>\d+)_(?P<file>.+)|(?:text|link)\.html$))")
_HEADERS = (".h", ".cuh", ".hpp", ".inc", ".inl")
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


class _Upload(NamedTuple):
    student: Student
    late: bool
    attachment: str | None  # None, like `file`, for text or a link.
    file: str | None


def _parse(name: str, roster: Collection[str]) -> _Upload | None:
    """Reads `<name>[_LATE]_<user>_<attachment>_<file>`."""
    if match := _ANONYMOUS.fullmatch(name):
        return _Upload(Student(match["id"]), bool(match["late"]), match["attachment"], match["file"])
    # A group called team_1 offers a second pair of numbers, and so may the file's own name. The first of
    # the likeliest wins, so that no file can be named into another student's submission.
    match = max(_IDS.finditer(name), key=lambda m: (m["id"] in roster, len(m["id"]) > 2), default=None)
    if not match:
        return None
    owner = name[: match.start()]
    student = Student(match["id"], owner.removesuffix("_LATE"))
    return _Upload(student, owner.endswith("_LATE"), match["attachment"], match["file"])


def _numbered_by_canvas(uploads: Sequence[_Upload]) -> bool:
    """In ann_2026_03_01.zip or lab_3_2026_bob.zip the numbers are shared, and would merge the class."""
    students = {upload.student for upload in uploads}
    numbers = {(upload.student.id, upload.attachment) for upload in uploads}
    return len({student.id for student in students}) > len(students) / 2 and len(numbers) > len(uploads) / 2


def split(items: list[Item], roster: Collection[str]) -> Download:
    download = Download("Canvas")
    uploads = [_parse(item.name, roster) if item.file else None for item in items]
    if not _numbered_by_canvas([upload for upload in uploads if upload]):
        return download
    second_names = []
    for item, upload in zip(items, uploads, strict=True):
        if not (item.file and upload):
            download.strays.append(item.name)
            continue
        submission = download.of(upload.student)
        submission.marked_late |= upload.late
        if not upload.file:
            submission.problems.append("The student entered text or a link in Canvas, not a file.")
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
    return download


def is_header(cells: list[str], _next: list[str]) -> bool:
    titles = set(map(plain, cells))
    return "id" in titles and bool(titles & {"student", "lastname"})


class CanvasSheet(Sheet):
    platform = "Canvas"
    import_advice = "The import replaces grades that were entered in Canvas: put those in adjustments.csv."

    def __init__(self, table: Table, column: str | None) -> None:
        self._table = table
        self._identity = {t: i for t in _IDENTITY if (i := table.column(t)) is not None}
        self._column = self._assignment_column(column)
        self.maximum = None
        self.seats = []
        for row in table.rows:
            user = table.cell(row, "ID")
            names = (table.cell(row, title) for title in ("Student", "LastName", "FirstName"))
            name = ", ".join(filter(None, names))
            if plain(name) == "pointspossible":
                self.maximum = table.number(row, self._column)
            elif user.isdecimal():
                aliases = [table.cell(row, "SIS User ID"), table.cell(row, "SIS Login ID")]
                self.seats.append(Seat(Student(user, name), row, aliases, groups=[]))
            elif user:
                raise table.error(row, f'"{user}" is no Canvas ID. Export the gradebook again.')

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
        for seat in self.seats:
            if mark := marks.get(seat.student.id):
                grade = "EX" if mark.points is None else as_number(mark.points)
                rows.append([*(as_text(seat.row.cells[i]) for i in identity), grade])
        return rows
