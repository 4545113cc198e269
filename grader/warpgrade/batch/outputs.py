"""The files that a batch leaves for people and for the LMS."""

import csv
import json
import shlex
from collections.abc import Collection, Sequence
from datetime import datetime

from warpgrade import layout
from warpgrade.batch.grades import Grade
from warpgrade.batch.jobs import Worker
from warpgrade.batch.sheet import Mark, Sheet
from warpgrade.batch.store import Store, file_name
from warpgrade.batch.tables import as_number, as_text, write_table
from warpgrade.files import write_atomically
from warpgrade.html import write_staff_page, write_student_page
from warpgrade.report import Report

_FINAL_STEPS = ("raw_score", "extension_days", "days_late", "penalty", "override")

Move = tuple[Grade, float]  # With the raw score that it had before.


def write_reports(worker: Worker, submission: str, report: Report, student: str, notes: list[str]) -> str:
    """Writes those that are behind the result. Returns the staff page, relative to the batch's folder."""
    store, options, name = worker.store, worker.options, file_name(submission)
    page, folder = store.root / "reports" / f"{name}.html", store.folder_of(submission)
    feedback = store.root / "feedback" / f"{name}.html"
    files = (page, feedback, page.with_suffix(".json"), feedback.with_suffix(".json"))
    graded_at = store.result_file(submission).stat().st_mtime_ns
    if not all(file.exists() and file.stat().st_mtime_ns > graded_at for file in files):
        settings = ["--device", options.device, "--runtime", str(options.runtime)]
        course = ["--assignment", str(worker.grader.assignment.root)]
        for_staff = shlex.join([*layout.own_command(), "grade", str(folder), "--staff", *settings, *course])
        view = report["student_view"]
        for_student = shlex.join(
            ["./run_grader.py", "grade", "student", "--seed", str(view["seed"]), *settings]
        )
        for path, content, command in ((page, report, for_staff), (feedback, view, for_student)):
            about = {"id": submission, "student": student, "command": command, "unpacking": notes}
            write_atomically(path.with_suffix(".json"), json.dumps({**about, **content}) + "\n")
        write_staff_page(report, folder, page, for_staff, student, notes)
        write_student_page(report, folder, feedback, for_student, student, notes)
    return str(page.relative_to(store.root))


def write_grades(store: Store, grades: Sequence[Grade], tasks: Collection[str]) -> None:
    raw = [["id", "status", "score", *tasks]]
    final = [["id", "name", "status", *_FINAL_STEPS, "final_score", "note"]]
    for grade in grades:
        outcome, adjustment = grade.outcome, grade.adjustment
        scores = (outcome.raw, *map(outcome.tasks.get, tasks))
        raw.append([as_text(grade.id), outcome.status, *map(as_number, scores)])
        steps = (outcome.raw, adjustment.extension_days or None, grade.days_late, grade.penalty)
        decided = (
            ["EX", "EX"] if adjustment.excused else [as_number(adjustment.override), as_number(grade.final)]
        )
        who = [as_text(grade.id), as_text(grade.enrolment.student.name), outcome.status]
        final.append([*who, *map(as_number, steps), *decided, as_text(adjustment.note)])
    write_table(store.root / "grades.csv", raw)
    # Without the mark, Excel garbles the accents in names.
    write_table(store.root / "final.csv", final, "utf-8-sig")


def write_gradebook(store: Store, grades: Sequence[Grade], sheet: Sheet, scale: float) -> int:
    """Returns how many students it has a grade for."""
    marks = {}
    for grade in grades:
        if grade.enrolment.seat and (grade.final is not None or grade.adjustment.excused):
            comment = "the grade was set by staff" if grade.decided_by_staff else grade.outcome.comment
            if grade.penalty and not grade.decided_by_staff:
                comment += f", less {as_number(grade.penalty)} for lateness"
            value = None if grade.final is None else grade.final * scale
            marks[grade.enrolment.seat.student.id] = Mark(value, comment)
    write_table(store.root / "gradebook.csv", sheet.filled(marks), "utf-8-sig")
    return len(marks)


def record_moves(store: Store, grades: Sequence[Grade]) -> list[Move]:
    """Whose raw score differs from the one that an earlier run gave. history.csv keeps them for appeals."""
    before = store.state().get("scores", {})
    now = {grade.id: round(grade.outcome.raw, 2) for grade in grades if grade.outcome.raw is not None}
    moves = [
        (grade, before[grade.id])
        for grade in grades
        if grade.id in before and now.get(grade.id) != before[grade.id]
    ]
    if moves:
        time = datetime.now().astimezone().isoformat(timespec="seconds")
        with (store.root / "history.csv").open("a", newline="", encoding="utf-8") as history:
            rows = [[time, as_text(g.id), as_number(old), as_number(g.outcome.raw)] for g, old in moves]
            csv.writer(history).writerows(
                rows if history.tell() else [["time", "id", "before", "after"], *rows]
            )
    present = {grade.id for grade in grades}
    store.update_state({"scores": {id: score for id, score in before.items() if id not in present} | now})
    return moves
