"""A student's grade: the raw score, and apart from it what marks, lateness and the TA make of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from warpgrade import late
from warpgrade.batch.adjustments import Adjustment
from warpgrade.batch.marks import WHOLE, HandMark
from warpgrade.batch.outcomes import Outcome
from warpgrade.batch.roster import Enrolment
from warpgrade.batch.stamps import StatementHistory
from warpgrade.batch.tables import as_number
from warpgrade.scores import exceeds, points, total

CONFIRM = 'To accept the score, fill in "confirmed" in adjustments.csv.'


@dataclass
class Grade:
    enrolment: Enrolment
    outcome: Outcome
    adjustment: Adjustment
    marks: Sequence[HandMark] = ()
    tasks: dict[str, float | None] = field(
        default_factory=dict
    )  # After marks, with the tasks scored by hand.
    days_late: int | None = None  # After extensions; None where nobody can tell.
    penalty: float | None = None
    final: float | None = None
    flags: list[str] = field(default_factory=list)
    is_contested: bool = False  # The LMS has another grade, from someone's hand.

    @property
    def id(self) -> str:
        return self.enrolment.student.id

    @property
    def label(self) -> str:
        return self.enrolment.student.label

    @property
    def total(self) -> float | None:
        """Of the tasks, before the penalty."""
        scores = [score for score in self.tasks.values() if score is not None]
        return total(scores) if scores and len(scores) == len(self.tasks) else None

    @property
    def extra(self) -> float:
        """Points given or taken for the whole assignment. Lateness costs none of them."""
        return sum(mark.points or 0 for mark in self.marks if mark.task == WHOLE)

    @property
    def by_hand(self) -> float | None:
        if self.total is None or not self.marks:
            return None
        return self.total + self.extra - sum(score or 0 for score in self.outcome.tasks.values())

    @property
    def final_text(self) -> str:
        return "EX" if self.adjustment.excused else as_number(self.final)

    @property
    def is_releasable(self) -> bool:
        return bool(self.final_text) and not self.is_contested

    @property
    def is_unfinished(self) -> bool:
        scored = {mark.task for mark in self.marks if mark.score is not None}
        is_settled = self.outcome.raw is None and all(
            score is not None or task in scored for task, score in self.outcome.tasks.items()
        )
        return self.outcome.unfinished and not (self.adjustment.decides_grade or is_settled)


@dataclass
class Scheme:
    """Turns outcomes into grades."""

    maxima: Mapping[str, float]  # Of every task.
    policy: late.LatePolicy
    stamps: StatementHistory = field(default_factory=StatementHistory)
    accepted: Mapping[str, str] = field(default_factory=dict)  # Final scores that need no confirming.

    def grade(
        self, enrolment: Enrolment, outcome: Outcome, adjustment: Adjustment, marks: Sequence[HandMark] = ()
    ) -> Grade:
        grade = Grade(enrolment, outcome, adjustment, marks, flags=list(outcome.flags))
        earned = self._earned(grade) if enrolment.submission else None
        if not enrolment.submission and any(mark.points or mark.score for mark in marks):
            grade.flags.append("There are marks, but no submission. Give the final score as an override.")
        if adjustment.decides_grade:
            grade.final, grade.flags = adjustment.override, []
            if earned is not None and grade.final is not None and exceeds(earned, grade.final):
                grade.flags.append(
                    f"The override, {grade.final_text}, is below the {points(earned)} that the work earns."
                )
        return grade

    def _earned(self, grade: Grade) -> float | None:
        """Sets the final score too, unless it is in doubt."""
        grade.tasks = {task: self._task_score(grade, task) for task in self.maxima}
        late_doubt = self._count_days(grade)
        lapsed = self.stamps.is_stale(f"confirmed {grade.id}", grade.adjustment.confirmed, grade.outcome.work)
        if grade.total is None:
            return None
        grade.penalty = self.policy.penalty(grade.total, grade.days_late or 0)
        earned = min(max(grade.total - grade.penalty + grade.extra, 0), sum(self.maxima.values()))
        doubts = [f"{doubt} {CONFIRM}" for doubt in grade.outcome.doubts]
        if late_doubt and grade.total and self.policy.percent_per_day:
            doubts.append(late_doubt + f" {CONFIRM}" * (grade.days_late is not None))
        is_known = grade.days_late is not None or not late_doubt
        is_confirmed = grade.adjustment.confirmed and not lapsed and is_known
        if doubts and not is_confirmed and self.accepted.get(grade.id) != as_number(earned):
            grade.flags += doubts
            if grade.adjustment.confirmed and lapsed:
                grade.flags.append(
                    '"confirmed" was for an earlier upload. Change its text to confirm this one.'
                )
            grade.penalty = None
        else:
            grade.final = earned
        return earned

    def _task_score(self, grade: Grade, task: str) -> float | None:
        marks = [mark for mark in grade.marks if mark.task == task]
        judged, maximum = grade.outcome.tasks.get(task), self.maxima[task]
        score = next((mark.score for mark in marks if mark.score is not None), judged)
        if task not in grade.outcome.tasks and score is None:
            if not any(mark.points is not None and mark.points >= 0 for mark in marks):
                grade.flags.append(f"{task} is scored by hand, and has no score in marks.csv yet.")
                return None
            score = 0
        if score is None or not marks:
            return score
        if judged is not None and exceeds(judged, score):
            grade.flags.append(
                f"{task}: the score in marks.csv is below the {points(judged)} that the work earns."
            )
        score += sum(mark.points or 0 for mark in marks)
        if exceeds(0, score) or exceeds(score, maximum):
            grade.flags.append(
                f"{task}: the marks make {points(score)} of {points(maximum)}, so the score was capped."
            )
        return min(max(score, 0), maximum)

    def _count_days(self, grade: Grade) -> str:
        """Returns why the count can't be trusted."""
        work, roster_row, adjustment = (
            grade.enrolment.submission,
            grade.enrolment.roster_row,
            grade.adjustment,
        )
        late_by, doubt = None, ""
        if (
            roster_row
            and roster_row.attempt is not None
            and work
            and work.is_in_sheet
            and not adjustment.same_as
        ):
            if roster_row.is_draft:
                grade.flags.append(
                    "The sheet has this work as a draft, which was never submitted for grading."
                )
            if (
                self.stamps.is_stale(f"sheet {grade.id}", roster_row.attempt, grade.outcome.work)
                or not roster_row.attempt
            ):
                doubt = "The sheet is older than this work, which may be late. Give --sheet a new one."
        if adjustment.days_late is not None:
            late_by, doubt = timedelta(days=adjustment.days_late), ""
        elif work and work.submitted and self.policy.due:
            late_by, doubt = late.late_by(work.submitted, self.policy.due, self.policy), ""
            if adjustment.extension_days is None and self.policy.days(late_by):
                doubt = "Looks late. If there was an extension, enter extension_days in adjustments.csv."
        elif roster_row and roster_row.late_by is not None:
            late_by = roster_row.late_by
        elif any(part and part.marked_late for part in (work, roster_row)):
            doubt = "Late, but the download does not say how late. Enter days_late in adjustments.csv."
        if late_by is not None:
            grade.days_late = self.policy.days(late_by - timedelta(days=adjustment.extension_days or 0))
        return doubt


def by_flag(grades: Iterable[Grade]) -> list[tuple[str, list[Grade]]]:
    """Each flag with those who have it. Rare ones come first, so that a common one can't bury them."""
    groups: dict[str, list[Grade]] = {}
    for grade in grades:
        for flag in grade.flags:
            groups.setdefault(flag, []).append(grade)
    return sorted(groups.items(), key=lambda group: len(group[1]))
