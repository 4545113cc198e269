"""Works out what a submission still needs, grades that, and joins it with its earlier result."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from warpgrade.batch.store import Result, Store
from warpgrade.batch.unpacking import Unpacked
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader, Options
from warpgrade.merging import blank_report, merged, only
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


class JobResult(NamedTuple):
    report: Report
    error: str = ""  # For staff alone: it may quote a hidden case.


@dataclass
class Worker:
    grader: Grader
    store: Store
    options: Options
    ungraded: Report  # That of a submission on which the grader failed.
    keep_higher: bool

    @classmethod
    def make(cls, grader: Grader, store: Store, options: Options, keep_higher: bool) -> "Worker":
        ungraded = blank_report(
            grader, options._replace(device="cpu"), "the grader failed on this submission."
        )
        return cls(grader, store, options, ungraded, keep_higher)

    def grade(self, job: Job, gpu: int = 0) -> JobResult:
        options = self.options._replace(tasks=list(job.keys), gpu=gpu, losses=job.problems)
        try:
            return JobResult(self.grader.grade(self.store.folder_of(job.submission), options))
        except (WarpgradeError, OSError) as error:
            return self.failure(job, str(error))

    def failure(self, job: Job, error: str) -> JobResult:
        return JobResult(only(self.ungraded, job.keys), error)

    def save(self, job: Job, graded: JobResult) -> None:
        earlier = self.store.result(job.submission)
        before = {task["name"]: task for task in earlier["report"]["tasks"]} if earlier else {}
        earlier = earlier or Result(report=graded.report, digest="", keys={}, failures={})
        same_work = job.digest == earlier["digest"]
        keys = earlier["keys"] | job.keys
        failures = {name: why for name, why in earlier["failures"].items() if name not in job.keys}
        kept = []
        for task in graded.report["tasks"]:
            if not task["open_points"] and task["verdict"] != "not_graded":
                continue
            name, old = task["name"], before.get(task["name"])
            reason = task["summary"] if task["verdict"] == "not_graded" else task["runtime_note"]
            failures[name] = graded.error or reason
            # Trying again helps only where the fault was ours.
            if is_ours := "doubt" not in task:
                del keys[name]
            # An earlier zero must not come to stand for work that nobody has graded.
            if old and old["open_points"] < task["open_points"] and (old["score"] or (same_work and is_ours)):
                kept.append(name)
        tasks = self.grader.assignment.tasks
        report = merged(graded.report, earlier["report"], kept, tasks)
        result = Result(report=report, digest=job.digest, keys=keys, failures=failures)
        # A score that was kept once stays so, until a regrade that trusts nothing earlier.
        if same_work and (self.keep_higher or (earlier.get("kept_higher") and self.options.reuse)):
            higher = merged(graded.report, earlier["report"], before, tasks)
            if higher["score"] > report["score"] and higher["open_points"] <= report["open_points"]:
                result["report"], result["kept_higher"] = higher, True
        self.store.save_result(job.submission, result)
