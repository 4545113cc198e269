"""CSV files as TAs save them, and as spreadsheets open them."""

import csv
import io
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from warpgrade.errors import WarpgradeError
from warpgrade.escaping import escaped
from warpgrade.files import write_atomically
from warpgrade.scores import points

MOST_ROWS_ABOVE_HEADER = 20  # A title and some notes. Looking further makes a long sheet slow to refuse.

# Moodle's worksheet has a cell for whatever a student typed as online text.
csv.field_size_limit(1 << 24)


@dataclass
class Row:
    line: int
    cells: list[str]


@dataclass
class Table:
    path: Path
    header: list[str]
    rows: list[Row]  # Each at least as wide as the header.

    def column(self, *titles: str) -> int | None:
        wanted = [plain(title) for title in titles]
        return next((i for i, title in enumerate(self.header) if plain(title) in wanted), None)

    def cell(self, row: Row, *titles: str) -> str:
        column = self.column(*titles)
        return "" if column is None else row.cells[column]

    def error(self, row: Row, message: str) -> WarpgradeError:
        return WarpgradeError(f"{self.path}:{row.line}: {message}")

    def number(self, row: Row, title: str | int, *, signed: bool = False) -> float | None:
        column = self.column(title) if isinstance(title, str) else title
        if column is None or not row.cells[column]:
            return None
        text = row.cells[column]
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(row, f"the comma in {text} is ambiguous. Write the number without it.")
        if (value := read_number(text)) is None or (value < 0 and not signed):
            kind = "a number" if signed else "a number of 0 or more"
            raise self.error(row, f'"{self.header[column]}" must be {kind}, not "{text}".')
        return value

    def known_id(self, row: Row, title: str, ids: Collection[str]) -> str:
        typed = self.cell(row, title)
        matches = [typed] if typed in ids else [id for id in ids if id_key(id) == id_key(typed)]
        if len(matches) != 1:
            raise self.error(row, f'no student has the id "{typed}". Copy it from grades.csv.')
        return matches[0]


def read_number(text: str) -> float | None:
    # A spreadsheet may write a typographic minus, or a quote to keep the sign.
    text = text.removeprefix("'").replace("\N{MINUS SIGN}", "-").replace(",", ".")
    return float(text) if re.fullmatch(r"[-+]?(\d{1,15}(\.\d*)?|\.\d+)([eE][-+]?0?\d)?", text) else None


def plain(text: str) -> str:
    """The letters and digits alone, for comparing what people type."""
    return re.sub(r"[\W_]+", "", text.casefold())


def id_key(text: str) -> str:
    """An id as it comes back from a spreadsheet, which drops leading zeros."""
    return text.removeprefix("'").casefold().lstrip("0") or text


def _rows(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = (Row(reader.line_num, [cell.strip() for cell in cells]) for cells in reader)
    return [row for row in rows if any(row.cells)]


def read_table(path: Path, is_header: Callable[[list[str], list[str]], bool]) -> Table | None:
    """Finds the header, under any title, by asking `is_header` about a row and the next."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        readings = [_rows(text, separator) for separator in ",;\t|"]
    except (UnicodeDecodeError, csv.Error) as error:
        raise WarpgradeError(f'{path} is not a CSV file in UTF-8. Save it as "CSV UTF-8".') from error
    except OSError as error:
        raise WarpgradeError(f"{path} can't be read: {error.strerror}.") from error
    for rows in readings:
        for index, header in enumerate(rows):
            body = [row for row in rows[index + 1 :] if row.cells != header.cells]
            if is_header(header.cells, body[0].cells if body else []):
                return _squared(Table(path, header.cells, body))
            if index > MOST_ROWS_ABOVE_HEADER:
                break
    return None


def read_form(path: Path, columns: Sequence[str]) -> Table:
    """A file that staff fill in, with a row for a student. It is started where there is none."""
    if not path.exists():
        write_table(path, [columns])
    table = read_table(path, lambda cells, _: len(cells) > 1 and "id" in map(plain, cells))
    if table is None:
        raise WarpgradeError(f"{path} needs a header with these columns: {', '.join(columns)}.")
    known = [plain(title) for title in (*columns, "name")]
    for title in table.header:
        if plain(title) not in known:
            raise WarpgradeError(
                f'{path}: the column "{title}" is unknown or appears twice. '
                f"The columns are: {', '.join(columns)}."
            )
        known.remove(plain(title))
    return table


def _squared(table: Table) -> Table:
    width = len(table.header)
    for row in table.rows:
        if any(row.cells[width:]):
            raise table.error(
                row, "this row has more cells than the header. Put quotes around text with commas."
            )
        row.cells += [""] * (width - len(row.cells))
    used = [i for i in range(width) if table.header[i] or any(r.cells[i] for r in table.rows)]
    rows = [Row(row.line, [row.cells[i] for i in used]) for row in table.rows]
    return Table(table.path, [table.header[i] for i in used], rows)


def as_text(cell: str) -> str:
    """Keeps a spreadsheet from running a name as a formula. Moodle writes "-" for no date."""
    text = escaped(cell)
    return f"'{text}" if re.match(r"\s*[=+@]|\s*-.|\t", text, re.S) else text


def as_number(value: float | None) -> str:
    return "" if value is None else points(value)


def write_table(path: Path, rows: Iterable[Sequence[str]], encoding: str = "utf-8") -> None:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    write_atomically(path, text.getvalue().encode(encoding))
