"""What the benchmarks of `batch` share: distinct submissions, and a way to run it."""

import csv
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "grader"))

from warpgrade import assignment, layout

COURSE = assignment.load(layout.SOURCE)


def solution(task: str, standing_in_for: str | None = None) -> str:
    """A reference solution, which may be handed in for another task with the same signature."""
    renaming = f"#define {task} {standing_in_for}\n" if standing_in_for else ""
    return renaming + COURSE.solution(task).read_text()


def hand_in(folder: Path, sources: dict[str, str], number: int) -> None:
    """Each file gets code of its own, so that no build or result is shared between students."""
    folder.mkdir(parents=True)
    for task, source in sources.items():
        (folder / COURSE.tasks[task].file).write_text(f"{source}\nint student_{number} = {number};\n")


def start_batch(source: Path, out: Path, *options: str) -> "subprocess.Popen[bytes]":
    command = [*layout.own_command(), "batch", str(source), "--out", str(out), *options]
    with out.with_suffix(".log").open("ab") as log:
        return subprocess.Popen(command, stdout=log, stderr=log, cwd=layout.SOURCE, start_new_session=True)


def grades(out: Path) -> dict[str, dict[str, str]]:
    with (out / "grades.csv").open(newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}
