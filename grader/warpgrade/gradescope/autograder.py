"""What runs in Gradescope's container. Standard output is for staff alone."""

import json
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from warpgrade.batch.entries import folder_entries
from warpgrade.batch.submission import Submission
from warpgrade.batch.unpacking import unpack
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.gradescope.metadata import late_by
from warpgrade.gradescope.package import SETTINGS_FILE
from warpgrade.gradescope.results import ResultSettings, results, task_text
from warpgrade.grading import Grader, Options
from warpgrade.late import read_policy
from warpgrade.merging import blank_report, merged
from warpgrade.report import Report
from warpgrade.scores import exceeds, points

# The container sees all of its host's cores, and has a fraction of one.
OPTIONS = Options(mode="staff", device="cpu", runtime="model", jobs=1, threads=2)


def _tell_staff(report: Report) -> None:
    for task in report["tasks"]:
        score = f"{points(task['score'])} / {points(task['max_score'])}"
        print(f"== {task['name']}: {task['verdict']}, {score}\n{task_text(task)}".rstrip(), flush=True)


def check_image(grader: Grader) -> None:
    report = grader.grade(grader.assignment.root / "reference", OPTIONS)
    _tell_staff(report)
    on_gpu = {task["name"] for task in grader.outline()["tasks"] if task["timed_on_gpu_alone"]}
    due = report["max_score"] - sum(t["runtime_max_points"] for t in report["tasks"] if t["name"] in on_gpu)
    if exceeds(due, report["score"]):
        raise WarpgradeError("the reference solutions do not get full marks here, so this image can't grade.")


def turns(tasks: Sequence[str], seconds_left: Callable[[], float]) -> Iterator[tuple[str, float]]:
    """Tasks with the time that each may take, so that one that hangs can't leave the others open."""
    cut_short = []
    for index, task in enumerate(tasks):
        before = seconds_left()
        share = before / (len(tasks) - index)
        if share > 0:
            yield task, share
            if before - seconds_left() >= share:
                cut_short.append((task, share))
    for task, share in cut_short:
        if (left := seconds_left()) > share:
            yield task, left


def run(grader: Grader, root: Path, seconds: float) -> None:
    """Grades a task at a time and rewrites results.json after each, so that a kill loses one at most."""
    start, course = time.monotonic(), grader.assignment
    metadata = root / "submission_metadata.json"
    # The metadata holds the previous submission's results, with its hidden cases.
    private = [path for path in (root / "source", root / "results", metadata) if path.exists()]
    options = OPTIONS._replace(protect=private)
    reason = "The autograder failed, or ran out of time or memory, before it had finished this task."
    report = ungraded = blank_report(grader, options, reason)

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "submission"
        upload = Submission([], [folder_entries(root / "submission")])
        unpacked = unpack(
            upload, folder, [Path(name).name for task in course.tasks.values() for name in task.student_files]
        )
        visibility = json.loads((course.root / SETTINGS_FILE).read_text())["hidden_visibility"]
        policy = read_policy(course)
        lateness = late_by(metadata, policy)
        options = options._replace(losses=unpacked.problems)

        def publish() -> None:
            notes = [*unpacked.problems, *unpacked.notes]
            settings = ResultSettings(visibility, policy, lateness, notes)
            content = results(report, settings) | {"execution_time": round(time.monotonic() - start, 1)}
            write_atomically(root / "results" / "results.json", json.dumps(content, allow_nan=False))

        # Missing files take no time, and must not stay open because another task used it all.
        candidates = grader.candidates(folder)
        publish()
        tasks = sorted(course.tasks, key=lambda task: bool(candidates[task]))
        for task, allowed in turns(tasks, lambda: seconds - (time.monotonic() - start)):
            try:
                part = grader.grade(folder, options._replace(tasks=[task], deadline_seconds=allowed))
            except (WarpgradeError, OSError) as error:
                print(f"== {task}: {error}", flush=True)
                report = merged(report, ungraded, [task], course.tasks)
            else:
                _tell_staff(part)
                report = merged(part, report, (), course.tasks)
            publish()
