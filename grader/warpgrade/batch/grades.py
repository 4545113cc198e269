"""A student's grade: the raw score, and apart from it what lateness and the TA make of it."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import timedelta

from warpgrade.batch.adjustments import Adjustment
from warpgrade.batch.losses import doubts
from warpgrade.batch.roster import Enrolment
from warpgrade.batch.store import Result
from warpgrade.batch.unpacking import Unpacked
from warpgrade.late import LatePolicy
from warpgrade.report import points


@dataclass
class Outcome:
    """The little of a submission's result that stays in memory."""

    status: str = "missing"
    raw: float | None = None
    tasks: dict[str, float | None] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    comment: str = ""
    page: str = ""
    grader_failed: bool = False


def outcome_of(result: Result, page: str, unpacked: Unpacked, rivals: bool) -> Outcome:
    problems = unpacked.problems
    tasks = result["report"]["tasks"]
    scores = {task["name"]: None if task["open_points"] else task["score"] for task in tasks}
    failures = {name: reason for name, reason in result["failures"].items() if name in scores}
    raw = None if None in scores.values() else result["report"]["score"]

    by_reason: dict[str, list[str]] = {}
    for name, reason in failures.items():
        by_reason.setdefault(reason, []).append(name)
    flags = [
        reason if len(names) == len(tasks) else f"{', '.join(names)}: {reason}"
        for reason, names in by_reason.items()
    ]
    flags += [problem for problem in problems if not any(problem in reason for reason in by_reason)]
    flags += [f"{task['name']}: {flag['message']}" for task in tasks for flag in task.get("flags", [])]
    flags += doubts(result["report"], unpacked.strangers)
    grader_failed = not failures.keys() <= result["keys"].keys()
    if raw is None:
        status = "not_graded" if grader_failed else "ambiguous" if rivals else "unreadable"
    elif failures:
        status = "outdated"
        flags.append("The score is from an earlier run, because this one could not grade everything.")
    elif all(task["verdict"] == "not_started" for task in tasks):
        status = "empty"
        flags.append("No task's file was found, or only untouched stubs.")
    else:
        status = "graded"
    comment = ", ".join(f"{t['name']} {points(t['score'])}/{points(t['max_score'])}" for t in tasks)
    return Outcome(status, raw, scores, flags, comment, page, grader_failed)


@dataclass
class Grade:
    enrolment: Enrolment
    outcome: Outcome
    adjustment: Adjustment
    days_late: int | None = None  # After extensions; None where nobody can tell.
    penalty: float | None = None
    final: float | None = None
    flags: list[str] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.enrolment.student.id

    @property
    def label(self) -> str:
        return self.enrolment.student.label

    @property
    def decided_by_staff(self) -> bool:
        return self.adjustment.override is not None or self.adjustment.excused


def _late_by(enrolment: Enrolment, adjustment: Adjustment, policy: LatePolicy) -> timedelta | None:
    if adjustment.days_late is not None:
        return timedelta(days=adjustment.days_late)
    if enrolment.submission and enrolment.submission.submitted and policy.due:
        return enrolment.submission.submitted - policy.due
    return enrolment.seat.late_by if enrolment.seat else None


def grade_of(enrolment: Enrolment, outcome: Outcome, adjustment: Adjustment, policy: LatePolicy) -> Grade:
    grade = Grade(enrolment, outcome, adjustment, flags=list(outcome.flags))
    late_by = _late_by(enrolment, adjustment, policy)
    if late_by is not None and enrolment.submission:
        grade.days_late = policy.days(late_by - timedelta(days=adjustment.extension_days))
    marked_late = any(part and part.marked_late for part in (enrolment.submission, enrolment.seat))
    if outcome.raw and policy.percent_per_day and marked_late and late_by is None:
        grade.flags.append(
            "Late, but the download does not say how late. Enter days_late in adjustments.csv."
        )
    elif outcome.raw is not None:
        grade.penalty = policy.penalty(outcome.raw, grade.days_late or 0)
        grade.final = outcome.raw - grade.penalty
    if grade.decided_by_staff:
        grade.final, grade.flags = adjustment.override, []
    return grade


def by_flag(grades: Iterable[Grade]) -> list[tuple[str, list[Grade]]]:
    """Each flag with those who have it. Rare ones come first, so that a common one can't bury them."""
    groups: dict[str, list[Grade]] = {}
    for grade in grades:
        for flag in grade.flags:
            groups.setdefault(flag, []).append(grade)
    return sorted(groups.items(), key=lambda group: len(group[1]))
