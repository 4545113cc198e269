"""Canvas: the names in its zip of submissions, and its gradebook export."""

import re
from collections.abc import Collection, Mapping

from warpgrade.batch.sheet import Mark, Seat, Sheet
from warpgrade.batch.submission import Download, Item, Student
from warpgrade.batch.tables import Table, as_number, as_text, plain
from warpgrade.batch.unpacking import original_name
from warpgrade.errors import WarpgradeError

_ANONYMOUS = re.compile(r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_\d+_(?P<file>.+)")
_IDS = re.compile(r"(?=_(?P<id>\d+)_\d+_(?P<file>.+))")
_TEXT_ENTRY = re.compile(r"(?P<name>.+)_(?P<id>\d+)_(text|link)\.html")
_HEADERS = (".h", ".cuh", ".hpp", ".inc", ".inl")
_IDENTITY = (
    *("Student", "LastName", "FirstName", "ID", "SIS User ID", "SIS Login ID"),
    *("Integration ID", "Root Account", "Section"),
)


def _owner(name: str, user: str) -> tuple[Student, bool]:
    return Student(user, name.removesuffix("_LATE")), name.endswith("_LATE")


def _parse(name: str, roster: Collection[str]) -> tuple[Student, bool, str] | None:
    """Reads `<name>[_LATE]_<user>_<attachment>_<file>`: the student, lateness, the file's name."""
    if match := _ANONYMOUS.fullmatch(name):
        return Student(match["id"]), bool(match["late"]), match["file"]
    # A group called team_1, or a file called 2024_lab.zip, offers a second pair of numbers.
    match = max(
        _IDS.finditer(name),
        key=lambda m: (name[: m.start()].endswith("_LATE"), m["id"] in roster, len(m["id"]) > 2),
        default=None,
    )
    return match and (*_owner(name[: match.start()], match["id"]), match["file"])


def split(items: list[Item], roster: Collection[str]) -> Download:
    download = Download("Canvas")
    text_entries = []
    for item in items:
        if item.file and (match := _TEXT_ENTRY.fullmatch(item.name)):
            text_entries.append(_owner(match["name"], match["id"]))
        elif item.file and (parsed := _parse(item.name, roster)):
            student, late, name = parsed
            submission = download.of(student)
            submission.marked_late |= late
            submission.parts.append([item.file.moved_to(name)])
            # An #include may mean either name, since tile-2.h could be the student's own choice.
            original = original_name(name)
            if original != name and original.endswith(_HEADERS):
                submission.parts.append([item.file.moved_to(original)])
                submission.notes.append(f"{name} was renamed to {original}.")
        else:
            download.strays.append(item.name)
    for student, late in text_entries:
        submission = download.of(student)
        submission.marked_late |= late
        submission.problems.append("The student entered text or a link in Canvas, not a file.")
    return download


def is_header(cells: list[str], _next: list[str]) -> bool:
    titles = set(map(plain, cells))
    return "id" in titles and bool(titles & {"student", "lastname"})


class CanvasSheet(Sheet):
    platform = "Canvas"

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
