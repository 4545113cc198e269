"""The feedback that matches the grade: a page for each student, and the archive that the LMS takes."""

import io
import shutil
import zipfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from warpgrade.batch.grades import Grade
from warpgrade.batch.marks import WHOLE
from warpgrade.batch.platforms.base import Platform
from warpgrade.batch.store import Store, file_name
from warpgrade.batch.submission import Submission
from warpgrade.files import write_atomically
from warpgrade.html.statement import Line, Statement, release_page
from warpgrade.merging import only
from warpgrade.report import Report, Task
from warpgrade.scores import points

FOLDER, ARCHIVE = "release", "upload.zip"


def _released_task(task: Task, seen: Task) -> Task:
    """The student's view, with the points and verdicts of hidden cases but nothing of their content."""
    shown = seen.copy()
    shown["verdict"], shown["score"], shown["hidden_points"] = task["verdict"], task["score"], 0
    shown["open_points"], shown["runtime"] = task["open_points"], task["runtime"]
    shown["cases"] = seen["cases"] + [
        {
            "name": case["name"],
            "hidden": True,
            "verdict": case["verdict"],
            "score": case["score"],
            "max_score": case["max_score"],
            "kinds": [],
            "detail": "",
            "output": "",
            "ms": None,
            "mismatch": None,
        }
        for case in task["cases"]
        if case["hidden"]
    ]
    return shown


def _released(report: Report) -> Report:
    view = report["student_view"].copy()
    view["tasks"] = list(map(_released_task, report["tasks"], view["tasks"]))
    view["score"], view["open_points"], view["hidden_points"] = report["score"], 0, 0
    return view


@dataclass
class Release:
    store: Store
    platform: Platform
    maxima: Mapping[str, float]
    scale: float

    def statement(self, grade: Grade, report: Report) -> Statement:
        def comments(task: str) -> list[str]:
            return [mark.comment for mark in grade.marks if mark.task == task and mark.comment]

        hidden = {task["name"]: [c for c in task["cases"] if c["hidden"]] for task in report["tasks"]}
        not_started = {task["name"] for task in report["tasks"] if task["verdict"] == "not_started"}
        lines = []
        for task, score in grade.tasks.items():
            judged, cases = grade.outcome.tasks.get(task), hidden.get(task)
            steps = [] if task in hidden else ["scored by staff"]
            if task in not_started:
                steps.append("not started")
            elif cases and judged is not None:
                earned, most = sum(c["score"] for c in cases), sum(c["max_score"] for c in cases)
                steps.append(f"hidden cases: {points(earned)} of {points(most)}")
            if task in hidden and score is not None and score != judged:
                steps.append(
                    "set by staff"
                    if judged is None
                    else f"{points(judged)} from the grader, {points(score - judged, signed=True)} from staff"
                )
            lines.append(Line(task, "; ".join(steps), score, self.maxima[task], comments(task)))
        if grade.adjustment.decides_grade:
            lines.append(Line("Staff", "set the final score", None, None, comments(WHOLE)))
        else:
            if grade.penalty:
                days = f"{grade.days_late} day{'s' * (grade.days_late != 1)} late"
                after = ", after your extension" * bool(grade.adjustment.extension_days)
                lines.append(Line("Late penalty", days + after, -grade.penalty, None, []))
            if grade.extra or comments(WHOLE):
                lines.append(
                    Line("Staff", "for the whole assignment", grade.extra or None, None, comments(WHOLE))
                )
        return Statement(lines, grade.final, sum(self.maxima.values()), self.scale)

    def _group_statement(self, members: Sequence[Grade], report: Report) -> Statement:
        """One file goes to a whole group, so it leaves out what is not the same for all."""
        first, *others = (self.statement(grade, report) for grade in members)
        if all(other == first for other in others) and all(grade.is_releasable for grade in members):
            return first
        common = [line for line in first.lines if all(line in other.lines for other in others)]
        return replace(first, lines=common, final=None, differs=True)

    def write(self, grades: Sequence[Grade], notes: Mapping[str, list[str]]) -> list[str]:
        """Returns notices. Whoever has no settled grade gets no page."""
        groups: dict[str, tuple[Submission, list[Grade]]] = {}
        for grade in grades:
            if work := grade.enrolment.submission:
                groups.setdefault(work.id, (work, []))[1].append(grade)
        folder = self.store.root / FOLDER
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        packed, unaddressed = io.BytesIO(), []
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
            for id, (work, members) in groups.items():
                decided = [grade for grade in members if grade.is_releasable]
                if not (decided and (result := self.store.result(id))):
                    continue
                report, sources = only(result["report"], self.maxima), self.store.folder_of(id)
                view = _released(report)
                for grade in decided:
                    page = release_page(view, sources, self.statement(grade, report), grade.label, notes[id])
                    write_atomically(folder / f"{file_name(grade.id)}.html", page)
                if not work.feedback_name:
                    unaddressed += decided
                    continue
                statement = self._group_statement(members, report)
                if len(members) > 1:
                    page = release_page(
                        view, sources, statement, "; ".join(g.label for g in members), notes[id]
                    )
                archive.writestr(work.feedback_name, self.platform.feedback_file(page, statement.as_text()))
        notices = []
        if self.platform.upload_advice:
            write_atomically(self.store.root / ARCHIVE, packed.getvalue())
            if unaddressed:
                notices.append(
                    f"{ARCHIVE} can't be matched to these students, "
                    f"so send their pages yourself: {_labels(unaddressed)}"
                )
        if waiting := [grade for grade in grades if grade.enrolment.submission and not grade.is_releasable]:
            notices.append(
                f"{FOLDER}/ has no page for these students, who have no final grade yet: {_labels(waiting)}"
            )
        return notices


def _labels(grades: Sequence[Grade]) -> str:
    return "; ".join(grade.label for grade in grades)
