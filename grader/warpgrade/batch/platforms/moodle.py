"""Moodle: the names in its zip of submissions, and its offline grading worksheet."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from datetime import timedelta
from pathlib import Path

from warpgrade.batch.platforms.base import Download, Finder, Platform
from warpgrade.batch.sheet import Mark, RosterRow, Sheet
from warpgrade.batch.submission import Item, Student
from warpgrade.batch.tables import Row, Table, as_number, as_text, id_key, plain, read_table
from warpgrade.errors import WarpgradeError

_NAME = re.compile(r"(?P<name>.*?)_(?:(?P<id>\d*)_)?assignsubmission_(?P<kind>[a-z]+)(?:_(?P<file>.*))?")
# "Participant 12" in English. The word follows the TA's language.
_IDENTIFIER = re.compile(r"[^\W\d]\D*(\d+)")
_GRADE_TITLES = ("Grade", "Bewertung")
_FEEDBACK_TITLES = ("Feedback comments", "Feedback als Kommentar")
_STATUS_TITLES = ("Status", "Statut", "Estado", "Estatus", "Stato")
_MODIFIED_TITLES = ("Last modified (submission)", "Zuletzt geändert (Abgabe)")
_NO_SUBMISSION = re.compile("no submission|keine abgabe", re.I)
_DRAFT = re.compile("draft|reopened|entwurf|erneut geöffnet|brouillon|borrador|rascunho|bozza", re.I)
_OUR_COMMENT = "Autograder: "
_SECONDS = {"year": 365 * 86400, "day": 86400, "hour": 3600, "min": 60, "sec": 1}


def _group_key(name: str) -> str:
    """The same for a group's name and for what Moodle leaves of it in a folder's."""
    cleaned = re.sub(r"""(&|\b)amp;|[&<>"`|':\\/]""", "", unicodedata.normalize("NFC", name))
    return " ".join(cleaned.replace("_", " ").casefold().split())


def _may_be(name: str, roster_row: RosterRow) -> bool:
    """Blind marking has no names, and puts the identifier's word in their place."""
    return plain(roster_row.student.name) in name or any(
        plain(cell) == name + roster_row.student.id for cell in roster_row.row.cells
    )


class Moodle(Platform):
    name = "Moodle"
    sheet_description = "Moodle's grading worksheet (with the columns Identifier and Grade)"
    lateness_advice = "the grading worksheet, as --sheet"
    upload_advice = 'under "Grading action", with "Upload multiple feedback files in a zip"'

    def split(self, items: list[Item], roster: Collection[str]) -> Download | None:
        download = Download(self)
        for item in items:
            match = _NAME.fullmatch(item.name)
            if not match:
                download.unclaimed.append(item.name)
                continue
            submission = download.of(Student(match["id"] or match["name"], match["name"]))
            submission.is_in_sheet = True
            if match["id"]:
                # Moodle splits this at its underscores. Before 4.1, it needs the last one too.
                owner = match["name"].replace("_", " ")
                submission.feedback_name = f"{owner}_{match['id']}_assignsubmission_file_/feedback.html"
            if match["kind"] == "file":
                name = match["file"] or item.name
                submission.parts.append([item.file.moved_to(name)] if item.file else item.inside)
        for submission in download.submissions.values():
            if not submission.parts:
                submission.problems.append("The student entered text in Moodle, not a file.")
        return download.if_most_fit(items)

    def read_sheet(self, path: Path, column: str | None) -> Sheet | None:
        table = read_table(path, _is_header)
        return MoodleSheet(table, column) if table else None

    def finder(self, sheet: Sheet) -> Finder:
        if sheet.platform != self.name:
            return lambda _: []
        by_id = sheet.index(lambda roster_row: [id_key(roster_row.student.id)])
        by_group = sheet.index(lambda roster_row: [_group_key(roster_row.group)])

        def find(student: Student) -> list[RosterRow]:
            if members := by_group.get(_group_key(student.name)):
                return members if len({roster_row.group for roster_row in members}) == 1 else []
            # Groups are numbered apart from participants, so a number alone proves nothing.
            numbered = by_id.get(id_key(student.id), [])
            return [
                roster_row
                for roster_row in numbered
                if not by_group or _may_be(plain(student.name), roster_row)
            ]

        return find


def _is_header(cells: list[str], next_cells: list[str]) -> bool:
    titles, values = list(filter(None, cells)), list(filter(None, next_cells))
    if {"identifier", "grade"} <= set(map(plain, titles)):
        return True
    return len(titles) >= 6 and bool(values) and _IDENTIFIER.fullmatch(values[0]) is not None


def _lateness(status: str) -> tuple[bool, timedelta | None]:
    """Reads "Submitted for grading - 1 day 2 hours late", which allows for extensions."""
    if match := re.search(r"((\d+ [a-z]+ )+)late", status, re.I):
        amounts = re.findall(rf"(\d+) ({'|'.join(_SECONDS)})", match[1].lower())
        return True, timedelta(seconds=sum(int(n) * _SECONDS[unit] for n, unit in amounts))
    if re.match(r"submitted|no submission|draft|reopened", status, re.I):
        return False, timedelta()
    # In another language, only a delay or an extension puts a number here.
    has_number = re.search(r"\d", status) is not None
    return has_number, None


class MoodleSheet(Sheet):
    platform = Moodle.name
    allows_extra_credit = False
    import_advice = "Moodle skips grades that are newer than the worksheet: a second import needs a new one."

    def __init__(self, table: Table, column: str | None) -> None:
        self._table = table
        grade = table.column(column) if column else table.column(*_GRADE_TITLES)
        if grade is None or grade + 1 == len(table.header):
            offered = ", ".join(f'"{title}"' for title in table.header)
            raise WarpgradeError(
                f"{table.path}: name the column for the grade with --column. The sheet has: {offered}."
            )
        self._grade = grade
        self._identifier = table.column("Identifier") or 0
        self.roster_rows = [self._seat(row) for row in table.rows]
        self.maximum, self._decimal_mark = None, "."
        if table.rows:
            maximum = table.column("Maximum Grade") or grade + 1
            row = next((row for row in table.rows if row.cells[maximum]), table.rows[0])
            self.maximum = table.number(row, maximum)
            self._decimal_mark = "," if "," in row.cells[maximum] else "."

    def _seat(self, row: Row) -> RosterRow:
        table = self._table
        match = _IDENTIFIER.fullmatch(row.cells[self._identifier])
        if not match:
            raise table.error(
                row, f'"{row.cells[self._identifier]}" is not an identifier like "Participant 12".'
            )
        # Whatever the language, the name comes second, and the group just before the grade.
        english = table.column("Identifier") is not None
        name = table.cell(row, "Full name") if english else row.cells[1]
        group = table.cell(row, "Group") if english else row.cells[self._grade - 1]
        aliases = [cell for cell in row.cells if re.fullmatch(r"\S+@\S+", cell)]
        aliases += [table.cell(row, "ID number"), table.cell(row, "Username")]
        status = " ".join(table.cell(row, *_STATUS_TITLES).split())
        student = Student(match[1], name, section=table.cell(row, "Group", "Gruppe"))
        roster_row = RosterRow(student, row, aliases, row.cells[self._grade], group, *_lateness(status))
        roster_row.is_draft = _DRAFT.match(status) is not None
        if status:
            # The rest of the status changes when the work is graded.
            told = f"{roster_row.is_draft} {roster_row.late_by} {table.cell(row, *_MODIFIED_TITLES)}"
            roster_row.attempt = "" if _NO_SUBMISSION.match(status) else told
        return roster_row

    def filled(self, marks: Mapping[str, Mark]) -> list[list[str]]:
        """Moodle skips a blank grade, and has no way to import "excused"."""
        feedback = self._table.column(*_FEEDBACK_TITLES)
        rows = [self._table.header]
        for roster_row in self.roster_rows:
            # A comment that staff wrote is imported again, so it must stay as it is.
            cells = [c if i == feedback else as_text(c) for i, c in enumerate(roster_row.row.cells)]
            mark = marks.get(roster_row.student.id)
            cells[self._grade] = as_number(mark.points if mark else None).replace(".", self._decimal_mark)
            if mark and feedback is not None and _is_ours(cells[feedback]):
                cells[feedback] = _OUR_COMMENT + mark.comment
            rows.append(cells)
        return rows


def _is_ours(comment: str) -> bool:
    return not comment or comment.startswith(_OUR_COMMENT)
