"""The TA's decisions about single students. A batch reads this file and never rewrites it."""

from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from warpgrade.batch.tables import Row, Table, plain, read_form
from warpgrade.late import MOST_DAYS
from warpgrade.scores import points

COLUMNS = ("id", "extension_days", "days_late", "override", "same_as", "confirmed", "note")


@dataclass(frozen=True)
class Adjustment:
    extension_days: float | None = None
    days_late: float | None = None
    override: float | None = None
    excused: bool = False
    same_as: str = ""
    confirmed: str = ""  # Any words, so that new ones confirm anew.
    note: str = ""

    @property
    def decides_grade(self) -> bool:
        return self.override is not None or self.excused


def _override(table: Table, row: Row, max_score: float) -> float | None:
    typed = table.cell(row, "override")
    if typed.removeprefix("'").startswith(("+", "-", "\N{MINUS SIGN}")):
        raise table.error(
            row, f"an override is the whole final score. To give {typed} points, use marks.csv."
        )
    override = table.number(row, "override")
    if override is not None and override > max_score:
        raise table.error(row, f"the override {points(override)} is above the maximum, {points(max_score)}.")
    return override


def _adjustment(table: Table, row: Row, ids: Collection[str], max_score: float) -> Adjustment:
    def days(title: str) -> float | None:
        number = table.number(row, title)
        if number and number > MOST_DAYS:
            raise table.error(row, f"{title} is {number:g}, and can be {MOST_DAYS} at most.")
        return number

    excused = table.cell(row, "override").upper() == "EX"
    confirmed = table.cell(row, "confirmed")
    return Adjustment(
        extension_days=days("extension_days"),
        days_late=days("days_late"),
        override=None if excused else _override(table, row, max_score),
        excused=excused,
        same_as=table.known_id(row, "same_as", ids) if table.cell(row, "same_as") else "",
        confirmed="" if plain(confirmed) in ("", "no", "n", "false", "0") else confirmed,
        note=table.cell(row, "note"),
    )


def read_adjustments(path: Path, ids: Collection[str], max_score: float) -> dict[str, Adjustment]:
    """By student id."""
    table = read_form(path, COLUMNS)
    adjustments = {}
    for row in table.rows:
        student = table.known_id(row, "id", ids)
        if student in adjustments:
            raise table.error(row, f'"{student}" has two rows. Merge them into one.')
        adjustments[student] = _adjustment(table, row, ids, max_score)
    return adjustments
