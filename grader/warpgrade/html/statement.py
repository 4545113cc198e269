"""How a final score came about, as the student is told."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from warpgrade.escaping import escaped
from warpgrade.html.submission_page import submission_page
from warpgrade.report import Report
from warpgrade.scores import points


class Line(NamedTuple):
    title: str
    detail: str
    score: float | None
    max_score: float | None
    comments: list[str]

    @property
    def amount(self) -> str:
        if self.score is None:
            return ""
        return (
            f"{points(self.score)} / {points(self.max_score)}"
            if self.max_score
            else points(self.score, signed=True)
        )


@dataclass(frozen=True)
class Statement:
    lines: list[Line]
    final: float | None
    max_score: float
    scale: float  # To the gradebook's points.
    differs: bool = False  # Between the members of the group that reads it.

    @property
    def verdict(self) -> str:
        if self.final is None:
            return (
                "Your group's final scores differ: yours is in the gradebook." if self.differs else "Excused."
            )
        scaled = f", which is {points(self.final * self.scale)} in the gradebook" * (self.scale != 1)
        return f"Final score: {points(self.final)} of {points(self.max_score)}{scaled}."

    def as_text(self) -> str:
        lines = [self.verdict, ""]
        for line in self.lines:
            lines += [
                "  ".join(filter(None, (line.title, line.amount, line.detail))),
                *(f"    {c}" for c in line.comments),
            ]
        return escaped("\n".join(lines))


def release_page(view: Report, folder: Path, statement: Statement, student: str, notes: Sequence[str]) -> str:
    return submission_page(
        view, folder, command="", student=student, notes=notes, staff=False, statement=statement
    )
