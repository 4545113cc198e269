"""Reports that are put together from several runs of the judge, task by task."""

import tempfile
from collections.abc import Callable, Collection
from pathlib import Path

from warpgrade.grading import Grader, Options
from warpgrade.report import Report, Task
from warpgrade.scores import total


def _with_tasks(report: Report, tasks: list[Task]) -> Report:
    changed = report.copy()
    changed["tasks"] = tasks
    for key in ("score", "max_score", "open_points", "hidden_points"):
        changed[key] = total(task[key] for task in tasks)
    return changed


def _in_both_views(change: Callable[..., Report], *reports: Report) -> Report:
    changed = change(*reports)
    changed["student_view"] = change(*(report["student_view"] for report in reports))
    return changed


def merged(head: Report, rest: Report, taken: Collection[str], order: Collection[str]) -> Report:
    """Staff reports: `head`, with the tasks that it lacks and those in `taken` coming from `rest`."""

    def merge(head: Report, rest: Report) -> Report:
        tasks = {task["name"]: task for task in head["tasks"]}
        tasks |= {t["name"]: t for t in rest["tasks"] if t["name"] in taken or t["name"] not in tasks}
        return _with_tasks(head, [tasks[name] for name in order if name in tasks])

    return _in_both_views(merge, head, rest)


def only(report: Report, tasks: Collection[str]) -> Report:
    return merged(report, report, (), tasks)


def blank_report(grader: Grader, options: Options, failure: str | None = None) -> Report:
    """That of an empty submission or, given a reason, of one that could not be graded at all.

    Like any other, it is refused where files can't be protected.
    """
    with tempfile.TemporaryDirectory() as nothing:
        return grader.grade(Path(nothing), options._replace(failure=failure))
