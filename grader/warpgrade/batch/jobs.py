"""Works out what a submission still needs, grades that, and joins it with its earlier result."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from warpgrade.batch.store import Result, Store
from warpgrade.batch.unpacking import Unpacked
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader, Options
from warpgrade.merging import left_open, merged, open_after_problems
from warpgrade.report import Report


@dataclass
class Job:
    submission: str
    keys: dict[str, str]  # The tasks to grade, each with the digest of all that its grade comes from.
    problems: list[str]


def plan(store: Store, submission: str, unpacked: Unpacked, task_keys: Mapping[str, str]) -> Job:
    """A job with no keys has nothing to do."""
    result = store.result(submission)
    graded = result["keys"] if result else {}
    keys = {
        task: hashlib.sha256(f"{key} {unpacked.digest} {unpacked.problems}".encode()).hexdigest()
        for task, key in task_keys.items()
    }
    return Job(
        submission, {task: key for task, key in keys.items() if graded.get(task) != key}, unpacked.problems
    )


@dataclass
class Worker:
    grader: Grader
    store: Store
    options: Options
    blank: Report  # The report of an empty submission.

    def grade(self, job: Job, gpu: int = 0) -> Report:
        options = self.options._replace(tasks=list(job.keys), gpu=gpu)
        try:
            report = self.grader.grade(self.store.folder_of(job.submission), options)
        except (WarpgradeError, OSError) as error:
            # The error goes to staff alone: it may quote a hidden case.
            return self.failure(job, str(error))
        return open_after_problems(report, job.problems)

    def failure(self, job: Job, reason: str) -> Report:
        report = left_open(self.blank, job.keys, reason)
        report["student_view"] = left_open(self.blank, job.keys, "the grader failed.")["student_view"]
        return merged(report, report, (), job.keys)

    def save(self, job: Job, report: Report) -> None:
        earlier = self.store.result(job.submission) or Result(report=report, keys={}, failures={})
        before = {task["name"]: task for task in earlier["report"]["tasks"]}
        keys, failures, kept = dict(earlier["keys"]), {}, []
        for task in report["tasks"]:
            name = task["name"]
            if not task["open_points"] and task["verdict"] != "not_graded":
                keys[name] = job.keys[name]
                continue
            keys.pop(name, None)
            failures[name] = task["summary"] if task["verdict"] == "not_graded" else task["runtime_note"]
            # An earlier zero is not kept: it would stand for work that nobody has graded.
            old = before.get(name)
            if old and old["score"] > 0 and old["open_points"] < task["open_points"]:
                kept.append(name)
        report = merged(report, earlier["report"], kept, self.grader.assignment.tasks)
        self.store.save_result(job.submission, Result(report=report, keys=keys, failures=failures))
