"""Turns a staff report into Gradescope's results.json.

Whatever students see at once is made from the report's student view alone.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from warpgrade.escaping import escaped
from warpgrade.late import LatePolicy
from warpgrade.report import Case, Report, Task
from warpgrade.scores import exceeds, points, rounded, total
from warpgrade.terminal.details import milliseconds, task_paragraphs

STAFF_TAG = "needs-staff"
LONGEST_OUTPUT = 30_000  # For each test, so that a flood of output leaves the page usable.

Test = dict[str, Any]


@dataclass
class ResultSettings:
    hidden_visibility: str
    policy: LatePolicy
    late_by: timedelta | None
    notes: list[str]  # On unpacking.


def task_text(task: Task) -> str:
    return "\n\n".join("\n".join(line.plain for line in lines) for lines in task_paragraphs(task))


def _test(name: str, output: str = "", **more: object) -> Test:
    return {"name": escaped(name), "output": escaped(output)[:LONGEST_OUTPUT], **more}


def _scored(name: str, score: float, max_score: float, passed: bool, output: str = "") -> Test:
    status = "passed" if passed else "failed"
    return _test(name, output, score=score, max_score=max_score, status=status)


def _open(name: str, open_points: float, reason: str) -> Test:
    """Gradescope has no pending state. With no score and no status, a test at least shows no failure."""
    words = f"{points(open_points)} points were not graded. This is not a zero: the staff will see to them."
    return _test(f"{name}: NOT GRADED (this is not a zero)", f"{words}\n\n{reason}", tags=[STAFF_TAG])


def _case_test(task: Task, case: Case, output: str) -> Test:
    name = f"{task['name']}: case {case['name']}"
    return _scored(name, case["score"], case["max_score"], case["verdict"] == "passed", output)


def _public_tests(task: Task) -> Iterator[Test]:
    name, verdict = task["name"], task["verdict"]
    heading = f"{name}: {verdict.replace('_', ' ')}"
    if verdict == "not_graded":
        yield _open(name, task["open_points"], task_text(task))
        return
    if verdict in ("not_started", "compile_error"):
        text = task_text(task) or f"{task['file']} is missing, or is still the stub."
        yield _scored(heading, task["score"], total([task["max_score"], -task["hidden_points"]]), False, text)
        return
    yield _test(heading, task_text(task), status="passed" if verdict == "passed" else "failed")
    for case in task["cases"]:
        yield _case_test(task, case, case["detail"])
    if runtime := task["runtime"]:
        for timed in runtime.get("workloads", [runtime]):
            text = (
                f"{milliseconds(timed['ms'])} at {timed['size']}, and the reference takes "
                f"{milliseconds(timed['reference_ms'])}. Both are {timed['source']} for the {timed['gpu']}."
            )
            title = f"{name}: runtime" + f" at {timed['size']}" * (timed is not runtime)
            yield _scored(title, timed["points"], timed["max_points"], timed["points"] > 0, text)
        if task["open_points"]:
            yield _open(f"{name}: runtime", task["open_points"], task["runtime_note"])
    elif task["open_points"]:
        yield _open(f"{name}: runtime", task["open_points"], task["runtime_note"])
    elif task["runtime_max_points"]:
        yield _scored(f"{name}: runtime", 0, task["runtime_max_points"], False, task["runtime_note"])


def _hidden_tests(task: Task, view: Task) -> Iterator[Test]:
    """Points and verdicts alone, since students may see these in the end."""
    cases = [case for case in task["cases"] if case["hidden"] and case["verdict"] != "not_graded"]
    for case in cases:
        yield _case_test(task, case, case["verdict"].replace("_", " "))
    if task["open_points"] > view["open_points"]:
        yield _open(f"{task['name']}: hidden cases", task["open_points"] - view["open_points"], "")
    rest = total([task["score"], -view["score"], *(-case["score"] for case in cases)])
    if exceeds(abs(rest), 0):
        text = "Runtime points are scaled by the share of all cases that passed, hidden ones included."
        yield _test(f"{task['name']}: effect of the hidden cases", text, score=rest)
    if task.get("flags"):
        yield _test(f"{task['name']}: to be looked at by the staff", tags=[STAFF_TAG])


def _lateness(report: Report, settings: ResultSettings) -> tuple[float, str, list[Test]]:
    """The penalty, a sentence that gives away nothing of the total, and a test for it."""
    if settings.late_by is None:
        text = "The submission's time or deadline is unknown, so no late penalty was applied."
        return 0, "", [_test("Lateness", text, tags=[STAFF_TAG])] if settings.policy.percent_per_day else []
    days = settings.policy.days(settings.late_by)
    if not days:
        return 0, "", []
    percent, penalty = settings.policy.percent(days), settings.policy.penalty(report["score"], days)
    sentence = f"This submission is {days} day{'s' * (days > 1)} late"
    if not percent:
        return 0, f"{sentence}.", []
    sentence += f", which costs {percent:g}% of its score."
    visibility = settings.hidden_visibility if report["student_view"]["hidden_points"] else "visible"
    return penalty, sentence, [_test("Late penalty", sentence, score=-penalty, visibility=visibility)]


def _overview(view: Report) -> Iterator[str]:
    shown = view["max_score"] - view["hidden_points"]
    yield f"{points(view['score'])} of the {points(shown)} points that are shown below."
    if view["hidden_points"]:
        yield f"{points(view['hidden_points'])} more points are for hidden cases."
    if any(task["hidden_points"] and task["runtime"] for task in view["tasks"]):
        yield "A hidden case that fails also lowers its task's runtime points."
    if view["open_points"]:
        yield (
            f"{points(view['open_points'])} points could not be graded. The total leaves them "
            "out for now, but they are not a zero."
        )
    yield from view["notices"]
    yield f"Repeat this on your machine: make test DEVICE=cpu SEED={view['seed']}"


def _leaderboard(view: Report) -> Iterator[dict[str, object]]:
    yield {"name": "Points shown", "value": rounded(view["score"])}
    for task in view["tasks"]:
        runtime = task["runtime"]
        if runtime and task["verdict"] == "passed" and runtime["points"] > 0:
            yield {"name": f"{task['name']} (modelled ms)", "value": round(runtime["ms"], 4), "order": "asc"}


def results(report: Report, settings: ResultSettings) -> dict[str, object]:
    view = report["student_view"]
    tests = []
    for number, (task, seen) in enumerate(zip(report["tasks"], view["tasks"], strict=True), 1):
        own = [test | {"visibility": "visible"} for test in _public_tests(seen)]
        own += [test | {"visibility": settings.hidden_visibility} for test in _hidden_tests(task, seen)]
        tests += [test | {"number": f"{number}.{index}"} for index, test in enumerate(own)]
    penalty, sentence, late_tests = _lateness(report, settings)
    return {
        "score": rounded(report["score"] - penalty),
        "output": escaped("\n".join(filter(None, [*_overview(view), sentence, *settings.notes[:50]]))),
        "output_format": "text",
        "test_output_format": "text",
        "stdout_visibility": "hidden",
        "tests": tests + late_tests,
        "leaderboard": list(_leaderboard(view)),
    }
