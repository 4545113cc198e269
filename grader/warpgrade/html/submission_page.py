"""The page for one submission."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from pathlib import Path

from warpgrade.files import write_atomically
from warpgrade.html.excerpts import excerpts
from warpgrade.html.rendering import render
from warpgrade.report import Report
from warpgrade.submission import source_lines

_CELL_CLASSES = {"x": "wrong", "o": "partly", "?": "unwritten"}


def _shapes(picture: list[str]) -> Iterator[tuple[str, str]]:
    """An SVG path for each kind of faulty cell in the picture of an output."""
    paths = dict.fromkeys(_CELL_CLASSES, "")
    for y, row in enumerate(picture):
        x = 0
        for cell, run in itertools.groupby(row):
            length = len(list(run))
            if cell in paths:
                paths[cell] += f"M{x} {y}h{length}v1h-{length}z"
            x += length
    return ((_CELL_CLASSES[cell], path) for cell, path in paths.items() if path)


def submission_page(report: Report, folder: Path, statement: object = None, **values: object) -> str:
    source_of = functools.cache(functools.partial(source_lines, folder))
    quote = functools.partial(excerpts, source_of=source_of)
    return render(
        "submission.html", report=report, statement=statement, excerpts=quote, shapes=_shapes, **values
    )


def write_student_page(
    report: Report, folder: Path, path: Path, command: str = "", student: str = "", notes: Sequence[str] = ()
) -> None:
    """Shows nothing of a hidden case, even from a staff report. `command` repeats the run."""
    view = report.get("student_view", report)
    write_atomically(
        path, submission_page(view, folder, command=command, student=student, notes=notes, staff=False)
    )


def write_staff_page(
    report: Report, folder: Path, path: Path, command: str = "", student: str = "", notes: Sequence[str] = ()
) -> None:
    write_atomically(
        path, submission_page(report, folder, command=command, student=student, notes=notes, staff=True)
    )
