"""Marks by hand: the points and comments of marks.csv, and the tasks that only staff score."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from pathlib import Path

from warpgrade.assignment import FILE, TASK_NAME, Assignment
from warpgrade.batch.tables import Row, Table, as_number, read_form
from warpgrade.errors import WarpgradeError

COLUMNS = ("id", "task", "points", "score", "comment")
WHOLE = ""  # The task of a mark for the whole assignment.


@dataclass(frozen=True)
class HandMark:
    task: str
    points: float | None = None  # Added to the task's score.
    score: float | None = None  # In place of it.
    comment: str = ""


def read_hand_tasks(course: Assignment) -> dict[str, float]:
    """Each with its points."""
    table = course.settings.get("by_hand", {})
    if not isinstance(table, dict):
        raise WarpgradeError(f"{course.root / FILE}: by_hand: must be a table. Begin it with [by_hand].")
    for name, points in table.items():
        if name in course.tasks or not TASK_NAME.fullmatch(name):
            problem = 'needs a name of letters, digits and "_" that no other task has.'
        elif type(points) not in (int, float) or not 0 < points <= 1e6:
            problem = "must be the task's points, as in: report = 10"
        else:
            continue
        raise WarpgradeError(f"{course.root / FILE}: by_hand.{name}: {problem}")
    return table


def _mark(table: Table, row: Row, maxima: Mapping[str, float]) -> HandMark:
    typed = table.cell(row, "task")
    alike = [typed] if typed in maxima else [name for name in maxima if name.casefold() == typed.casefold()]
    if typed and len(alike) != 1:
        raise table.error(row, f'there is no task "{typed}". The tasks are: {", ".join(maxima)}.')
    task = alike[0] if typed else WHOLE
    points, score = table.number(row, "points", signed=True), table.number(row, "score")
    maximum = maxima.get(task, sum(maxima.values()))
    if score is not None and (task == WHOLE or table.cell(row, "score").lstrip("'").startswith("+")):
        raise table.error(row, 'a score needs a task, and no sign. To add or take points, use "points".')
    if max(abs(points or 0), score or 0) > maximum:
        raise table.error(row, f"{task or 'the assignment'} has only {as_number(maximum)} points.")
    return HandMark(task, points, score, table.cell(row, "comment"))


def read_marks(path: Path, ids: Collection[str], maxima: Mapping[str, float]) -> dict[str, list[HandMark]]:
    """By student id. `maxima` has the points of every task."""
    table = read_form(path, COLUMNS)
    marks: dict[str, list[HandMark]] = defaultdict(list)
    for row in table.rows:
        student, mark = table.known_id(row, "id", ids), _mark(table, row, maxima)
        scored = {other.task for other in marks[student] if other.score is not None}
        if mark in marks[student] or (mark.score is not None and mark.task in scored):
            raise table.error(row, f'"{student}" has this mark already. Remove one of the two rows.')
        marks[student].append(mark)
    return dict(marks)


def marks_of(student: str, group: Collection[str], marks: Mapping[str, list[HandMark]]) -> list[HandMark]:
    """A task is the group's work, so a member with no mark for it has those of the first who has one."""
    taken = list(marks.get(student, []))
    for member in group:
        covered = {WHOLE, *(mark.task for mark in taken)}
        taken += [mark for mark in marks.get(member, []) if mark.task not in covered]
    return taken
