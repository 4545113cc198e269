"""The files that a batch leaves for people and for the LMS."""

import csv
import json
import shlex
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

from warpgrade import layout
from warpgrade.batch.grades import Grade
from warpgrade.batch.jobs import Worker
from warpgrade.batch.store import Store, file_name
from warpgrade.batch.tables import as_number, as_text, write_table
from warpgrade.files import write_atomically
from warpgrade.html import write_staff_page, write_student_page
from warpgrade.report import Report
from warpgrade.scores import rounded

_FINAL_STEPS = ("raw_score", "extension_days", "days_late", "penalty", "override")


class Move(NamedTuple):
    grade: Grade
    before: str
    after: str


def write_reports(worker: Worker, submission: str, report: Report, student: str, notes: list[str]) -> None:
    """Writes the pages whose content has changed."""
    store, options = worker.store, worker.options
    folder, view = store.folder_of(submission), report["student_view"]
    settings = ["--device", options.device, "--runtime", str(options.runtime)]
    course = ["--assignment", str(worker.grader.assignment.root)]
    for_staff = [*layout.own_command(), "grade", str(folder), "--staff", *settings, *course]
    for_student = ["./run_grader.py", "grade", "student", "--seed", str(view["seed"]), *settings]
    for kind, content, command, write in (
        ("reports", report, shlex.join(for_staff), write_staff_page),
        ("feedback", view, shlex.join(for_student), write_student_page),
    ):
        page = store.root / kind / f"{file_name(submission)}.html"
        about = {"id": submission, "student": student, "command": command, "unpacking": notes}
        data, text = page.with_suffix(".json"), (json.dumps({**about, **content}) + "\n").encode()
        if not (page.exists() and data.exists() and data.read_bytes() == text):
            write(report, folder, page, command, student, notes)
            write_atomically(data, text)


def write_grades(store: Store, grades: Sequence[Grade], tasks: Collection[str]) -> None:
    raw = [["id", "status", "score", *tasks]]
    final = [["id", "name", "status", *_FINAL_STEPS, "final_score", "note", "by_hand", "section"]]
    for grade in grades:
        outcome, adjustment = grade.outcome, grade.adjustment
        scores = (outcome.raw, *map(outcome.tasks.get, tasks))
        raw.append([as_text(grade.id), outcome.status, *map(as_number, scores)])
        steps = (outcome.raw, adjustment.extension_days or None, grade.days_late, grade.penalty)
        override = "EX" if adjustment.excused else as_number(adjustment.override)
        who = [as_text(grade.id), as_text(grade.enrolment.student.name), outcome.status]
        more = [as_text(adjustment.note), as_number(grade.by_hand), as_text(grade.enrolment.student.section)]
        final.append([*who, *map(as_number, steps), override, grade.final_text, *more])
    write_table(store.root / "grades.csv", raw)
    # Without the mark, Excel garbles the accents in names.
    write_table(store.root / "final.csv", final, "utf-8-sig")


def final_moves(store: Store, grades: Sequence[Grade]) -> list[Move]:
    """Whose final score differs from the one in final.csv."""
    before = store.state().get("finals", {})
    moves = [
        Move(g, before[g.id], g.final_text) for g in grades if before.get(g.id, g.final_text) != g.final_text
    ]
    store.update_state({"finals": before | {grade.id: grade.final_text for grade in grades}})
    return moves


def record_moves(store: Store, grades: Sequence[Grade]) -> list[Move]:
    """Whose raw score differs from the one that an earlier run gave. history.csv keeps them for appeals."""
    before = store.state().get("scores", {})
    now = {grade.id: rounded(grade.outcome.raw) for grade in grades if grade.outcome.raw is not None}
    moves = [
        Move(grade, as_number(before[grade.id]), as_number(grade.outcome.raw))
        for grade in grades
        if grade.id in before and now.get(grade.id) != before[grade.id]
    ]
    if moves:
        time = datetime.now().astimezone().isoformat(timespec="seconds")
        with (store.root / "history.csv").open("a", newline="", encoding="utf-8") as history:
            rows = [[time, as_text(grade.id), old, new] for grade, old, new in moves]
            csv.writer(history).writerows(
                rows if history.tell() else [["time", "id", "before", "after"], *rows]
            )
    present = {grade.id for grade in grades}
    store.update_state({"scores": {id: score for id, score in before.items() if id not in present} | now})
    return moves
