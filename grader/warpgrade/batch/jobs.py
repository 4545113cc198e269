"""Works out what a submission still needs, grades that, and joins it with its earlier result."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from warpgrade.batch.losses import open_after_problems
from warpgrade.batch.store import Result, Store
from warpgrade.batch.unpacking import Unpacked
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader, Options
from warpgrade.merging import left_open, merged
from warpgrade.report import Report


@dataclass
class Job:
    submission: str
    digest: str
    keys: dict[str, str]  # The tasks to grade, each with the digest of all that its grade comes from.
    problems: dict[str, str]


def plan(
    store: Store, submission: str, unpacked: Unpacked, task_keys: Mapping[str, str], regrade: bool
) -> Job:
    """A job with no keys has nothing to do."""
    result = store.result(submission)
    graded = result["keys"] if result and not regrade else {}
    keys = {
        task: hashlib.sha256(f"{key} {unpacked.digest} {unpacked.problems}".encode()).hexdigest()
        for task, key in task_keys.items()
    }
    stale = {task: key for task, key in keys.items() if graded.get(task) != key}
    return Job(submission, unpacked.digest, stale, unpacked.problems)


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
        earlier = self.store.result(job.submission) or Result(report=report, digest="", keys={}, failures={})
        before = {task["name"]: task for task in earlier["report"]["tasks"]}
        keys = earlier["keys"] | job.keys
        failures = {name: why for name, why in earlier["failures"].items() if name not in job.keys}
        unfinished = [t for t in report["tasks"] if t["open_points"] or t["verdict"] == "not_graded"]
        files = self.grader.candidates(self.store.folder_of(job.submission)) if unfinished else {}
        kept = []
        for task in unfinished:
            name, old = task["name"], before.get(task["name"])
            failures[name] = task["summary"] if task["verdict"] == "not_graded" else task["runtime_note"]
            lost = any(problem in failures[name] for problem in job.problems)
            # Trying again helps only where the fault was ours.
            if len(files[name]) < 2 and not lost:
                del keys[name]
            # An earlier zero must not come to stand for new work that nobody has graded.
            new_work = job.digest != earlier["digest"] and bool(files[name] or lost)
            if old and old["open_points"] < task["open_points"] and (old["score"] > 0 or not new_work):
                kept.append(name)
        report = merged(report, earlier["report"], kept, self.grader.assignment.tasks)
        self.store.save_result(
            job.submission, Result(report=report, digest=job.digest, keys=keys, failures=failures)
        )
