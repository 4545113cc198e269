"""What it means for a grade when the student's answer may be in a file that was not graded."""

from collections.abc import Mapping, Sequence
from pathlib import PurePosixPath

from warpgrade.batch.archives import ANY_FILE
from warpgrade.batch.unpacking import name_key
from warpgrade.merging import left_open
from warpgrade.report import Report, Task

_NOT_FOUND = ": No such file or directory"
_MOST_NAMED = 5


def _files_lacking(task: Task) -> set[str]:
    if task["verdict"] == "not_started":
        return {name_key(task["file"])}
    messages = (finding["message"] for finding in task["findings"] if finding["kind"] == "compile")
    return {name_key(text.removesuffix(_NOT_FOUND)) for text in messages if text.endswith(_NOT_FOUND)}


def open_after_problems(report: Report, problems: Mapping[str, str]) -> Report:
    """Leaves a task open if it lacks a file or a header that may be in what could not be unpacked."""
    for task in report["tasks"]:
        if lacking := _files_lacking(task):
            reasons = [why for why, lost in problems.items() if lost == ANY_FILE or name_key(lost) in lacking]
            if reasons:
                report = left_open(report, [task["name"]], " ".join(reasons))
    return report


def doubts(report: Report, strangers: Sequence[str]) -> list[str]:
    """A warning if a task was not started, and its work may be in a file under another name."""
    stems = [
        PurePosixPath(t["file"]).stem.casefold() for t in report["tasks"] if t["verdict"] == "not_started"
    ]
    likely = [
        path
        for path in strangers
        if any(stem in name_key(path) or name_key(path).endswith(".cu") for stem in stems)
    ]
    names = ", ".join(likely[:_MOST_NAMED])
    return [f"Some tasks were not started, and no task goes by the name of {names}."] if likely else []
