"""The TA's decisions about single students. A batch reads this file and never rewrites it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from warpgrade.batch.tables import Row, Table, id_key, plain, read_table, write_table
from warpgrade.errors import WarpgradeError

COLUMNS = ("id", "extension_days", "days_late", "override", "same_as", "note")


@dataclass(frozen=True)
class Adjustment:
    extension_days: float = 0
    days_late: float | None = None
    override: float | None = None
    excused: bool = False
    same_as: str = ""
    note: str = ""


def _read(path: Path) -> Table:
    table = read_table(path, lambda cells, _: len(cells) > 1 and "id" in map(plain, cells))
    if table is None:
        raise WarpgradeError(f"{path} needs a header with these columns: {', '.join(COLUMNS)}.")
    known = [plain(title) for title in (*COLUMNS, "name")]
    for title in table.header:
        if plain(title) not in known:
            raise WarpgradeError(
                f'{path}: the column "{title}" is unknown or stands twice. '
                f"The columns are: {', '.join(COLUMNS)}."
            )
        known.remove(plain(title))
    return table


def _known_id(table: Table, row: Row, title: str, ids: Collection[str]) -> str:
    typed = table.cell(row, title)
    matches = [typed] if typed in ids else [id for id in ids if id_key(id) == id_key(typed)]
    if len(matches) != 1:
        raise table.error(row, f'no student has the id "{typed}". Copy it from grades.csv.')
    return matches[0]


def _adjustment(table: Table, row: Row, ids: Collection[str], max_score: float) -> Adjustment:
    def number(title: str) -> float | None:
        column = table.column(title)
        return None if column is None else table.number(row, column)

    excused = table.cell(row, "override").upper() == "EX"
    override = None if excused else number("override")
    if override is not None and override > max_score:
        raise table.error(row, f"the override {override:g} is above the maximum, {max_score:g}.")
    return Adjustment(
        extension_days=number("extension_days") or 0,
        days_late=number("days_late"),
        override=override,
        excused=excused,
        same_as=_known_id(table, row, "same_as", ids) if table.cell(row, "same_as") else "",
        note=table.cell(row, "note"),
    )


def read_adjustments(path: Path, ids: Collection[str], max_score: float) -> dict[str, Adjustment]:
    """By student id. Starts an empty file where there is none."""
    if not path.exists():
        write_table(path, [COLUMNS])
    table = _read(path)
    adjustments = {}
    for row in table.rows:
        student = _known_id(table, row, "id", ids)
        if student in adjustments:
            raise table.error(row, f'"{student}" has a row already. Join the two.')
        adjustments[student] = _adjustment(table, row, ids, max_score)
    return adjustments
