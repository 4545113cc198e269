"""What the judge made of a submission, in brief."""

from dataclasses import dataclass, field

from warpgrade.batch.store import Result, file_name
from warpgrade.batch.submission import Submission
from warpgrade.batch.unpacking import Unpacked
from warpgrade.report import Report
from warpgrade.scores import exceeds, points

_RIVAL = "rival_file"  # The judge's flag for a failing task with another version beside it.


@dataclass
class Outcome:
    """The little of a submission's result that stays in memory."""

    status: str = "missing"
    raw: float | None = None
    tasks: dict[str, float | None] = field(default_factory=dict)
    flags: list[str] = field(default_factory=list)
    page: str = ""
    unfinished: bool = False  # The grader failed, or an earlier score stands.
    work: str = ""  # A digest of the student's upload.
    doubts: list[str] = field(default_factory=list)  # Why the score may not be what the student earned.


def _failure_flags(failures: dict[str, str], task_count: int) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason in failures.items():
        by_reason.setdefault(reason, []).append(name)
    return [
        reason if len(names) == task_count else f"{', '.join(names)}: {reason}"
        for reason, names in by_reason.items()
    ]


def files_lacking(report: Report) -> list[str]:
    """Not even as a stub."""
    absent = (t["file"] for t in report["tasks"] if t["verdict"] == "not_started" and not t["file_hashes"])
    return list(dict.fromkeys(absent))


def _doubts(submission: Submission, report: Report) -> list[str]:
    tasks = report["tasks"]
    doubts = [
        f"{t['name']}: {flag['message']}"
        for t in tasks
        for flag in t.get("flags", [])
        if flag["kind"] == _RIVAL
    ]
    if submission.lacks_advice and (lacking := files_lacking(report)):
        doubts.append(f"There is no {', '.join(lacking)}. {submission.lacks_advice}")
    if submission.zero_advice and not report["score"]:
        doubts.append(f"The score is 0. {submission.zero_advice}")
    # Staff who supplied files have looked already.
    return [] if submission.staff_parts else doubts


def better_as_handed_in(report: Report, own: Report) -> list[str]:
    """Flags for the tasks whose file in manual/ does worse than the student's."""
    scores = {task["name"]: task["score"] for task in own["tasks"]}
    return [
        f"{task['name']}: the download earns {points(scores[task['name']])}, and the files in manual/ only "
        f"{points(task['score'])}. Remove those to grade the download."
        for task in report["tasks"]
        if exceeds(scores.get(task["name"], 0), task["score"])
    ]


def outcome_of(submission: Submission, result: Result, unpacked: Unpacked) -> Outcome:
    report, tasks = result["report"], result["report"]["tasks"]
    scores = {task["name"]: None if task["open_points"] else task["score"] for task in tasks}
    failures = {name: reason for name, reason in result["failures"].items() if name in scores}
    raw = None if None in scores.values() else report["score"]

    flags = _failure_flags(failures, len(tasks))
    flags += [problem for problem in unpacked.problems if not any(problem in flag for flag in flags)]
    flags += [
        f"{task['name']}: {flag['message']}"
        for task in tasks
        for flag in task.get("flags", [])
        if flag["kind"] != _RIVAL
    ]
    flags += submission.flags
    if unpacked.carried:
        flags.append(f"The download lacks {', '.join(unpacked.carried)}, so the earlier copy was used.")
    grader_failed = not failures.keys() <= result["keys"].keys()
    if raw is None:
        doubts = {task.get("doubt") for task in tasks}
        status = "not_graded" if grader_failed else "ambiguous" if "ambiguous" in doubts else "unreadable"
        if not grader_failed:
            folder = f"manual/{submission.students[0].id}/"
            flags.append(f"To grade it, put the right files in {folder}, or give a score in marks.csv.")
    elif failures or (unpacked.carried and unpacked.problems):
        status = "outdated"
        flags.append("The score is from an earlier run, because this one could not grade everything.")
    elif all(task["verdict"] == "not_started" for task in tasks):
        status = "empty"
        flags.append("No task's file was found, or only untouched stubs.")
    else:
        status = "graded"
    page = f"reports/{file_name(submission.id)}.html"
    unfinished = grader_failed or status == "outdated"
    return Outcome(
        status, raw, scores, flags, page, unfinished, unpacked.upload_digest, _doubts(submission, report)
    )
