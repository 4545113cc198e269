"""What is known so far and what the judge is doing, until the report follows."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress
from rich.text import Text

from warpgrade.escaping import escaped
from warpgrade.report import FAILURES, Progress, Task
from warpgrade.terminal.findings import finding_lines
from warpgrade.terminal.text import console, harmless

STAGES = {
    "compile": "compiling",
    "check": "small cases",
    "large": "large sizes",
    "gpu": "on the GPU",
    "reference": "timing the reference (first run only)",
    "timed": "timed size",
    "runtime": "timing",
}
SLOW_STAGES = ("large", "gpu", "reference", "timed")


def _small_cases(task: Task) -> list[Text]:
    passed = sum(case["verdict"] == "passed" for case in task["cases"])
    failed = task["verdict"] in FAILURES
    outcome = f"{passed} of {len(task['cases'])} small cases pass"
    if task["verdict"] in ("compile_error", "rule_violation", "not_graded"):
        outcome = task["verdict"].replace("_", " ")
    lines = [harmless(f"{task['name']}: {outcome}", "red" if failed else "green")]
    return lines + (finding_lines(task["findings"][0]) if failed and task["findings"] else [])


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    """Bars need a terminal. The small cases' outcome is printed anywhere, unless the report is due anyway."""
    log = console(sys.stderr)
    columns = (
        progress.SpinnerColumn(),
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(20),
    )
    bars: dict[str, progress.TaskID] = {}
    unprinted: list[Text] = []
    is_slow = False
    with progress.Progress(*columns, console=log, transient=True, disable=not log.is_terminal) as display:

        def show(event: Progress) -> None:
            nonlocal is_slow
            name, stage = event["task"], event["stage"]
            if stage in STAGES:
                if name not in bars:
                    bars[name] = display.add_task("")
                description = escaped(f"{name}: {STAGES[stage]}")
                display.update(
                    bars[name], description=description, completed=event["done"], total=event["total"]
                )
            elif name in bars:
                display.remove_task(bars.pop(name))
            if (
                stage == "small"
                and event["report"]["verdict"] != "not_started"
                and not event["report"]["cached"]
            ):
                unprinted.extend(_small_cases(event["report"]))
            is_slow = is_slow or stage in SLOW_STAGES
            if unprinted and (is_slow or bars):
                log.print(Text("\n").join(unprinted))
                unprinted.clear()

        yield show
