"""A whole report: the details of each task, then the table of points, where the eye lands."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from rich.table import Table
from rich.text import Text

from warpgrade.report import FAILURES, Report, Runtime, Task
from warpgrade.scores import points
from warpgrade.terminal.details import milliseconds, older_gpu_sentence, task_paragraphs
from warpgrade.terminal.text import console, harmless

VERDICT_STYLES = {"passed": "green", "not_started": "dim", "not_graded": "yellow"}


class Context(NamedTuple):
    folder: Path
    command: Callable[[str, bool], str]  # Grades one task again; the flag asks for the seed in it.
    verbose: bool = False


def print_report(report: Report, context: Context) -> None:
    out = console()
    device = f"{report['gpu']} and the CPU device" if report["gpu"] else "CPU device"
    out.print(
        harmless(report["title"], "bold").append(harmless(f"  {device}, seed {report['seed']}", "not bold"))
    )
    for task in report["tasks"]:
        if lines := _task_lines(task, context):
            out.print(Text("\n").join(lines))
    out.print()
    # Laid out without a limit, because a narrow window must wrap a row rather than cut its numbers.
    for segments in out.render_lines(_table(report), out.options.update_width(1000), pad=False):
        row = Text.assemble(*((segment.text, segment.style or "") for segment in segments))
        row.rstrip()
        out.print(row)
    if closing := list(_closing_lines(report, context)):
        out.print("", *closing, sep="\n")


def _verdict(task: Task) -> Text:
    words = task["verdict"].replace("_", " ") + (" (provisional)" if task["provisional"] else "")
    return Text(words, VERDICT_STYLES.get(task["verdict"], "bold red"))


def _task_lines(task: Task, context: Context) -> list[Text]:
    paragraphs = task_paragraphs(task, verbose=context.verbose)
    if not paragraphs:
        return []
    if task["verdict"] in FAILURES:
        paragraphs[-1].append(harmless(f"  Repeat it: {context.command(task['name'], True)}"))
    lines = [Text(), Text.assemble(harmless(f"== {task['name']}: ", "bold"), _verdict(task)), *paragraphs[0]]
    for paragraph in paragraphs[1:]:
        lines += [Text(), *paragraph]
    return lines


def _time(runtime: Runtime | None) -> str:
    if runtime is None:
        return ""
    text = f"{'> ' * runtime['cut_short']}{milliseconds(runtime['ms'])} {runtime['source']}"
    text += f", reference {milliseconds(runtime['reference_ms'])}"
    if runtime["whole_call_ms"]:
        text += f", whole call {milliseconds(runtime['whole_call_ms'])}"
    if runtime["vendor_share"]:
        text += f", {runtime['vendor_share']:.0%} of cuBLAS"
    return text


def _score(part: Task | Report) -> str:
    return f"{points(part['score'])} / {points(part['max_score']):>3}"


def _table(report: Report) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    table.add_column("Task")
    table.add_column("Verdict")
    table.add_column("Cases", justify="right")
    table.add_column("Points", justify="right")
    timed = any(task["runtime"] for task in report["tasks"])
    if timed:
        table.add_column("Runtime")
    for task in report["tasks"]:
        passed = sum(case["verdict"] == "passed" for case in task["cases"])
        ran = passed or task["verdict"] not in ("not_started", "compile_error", "not_graded")
        cells: list[Text | str] = [
            _verdict(task),
            f"{passed}/{len(task['cases'])}" if ran else "",
            _score(task),
        ]
        table.add_row(harmless(task["name"]), *cells, *[harmless(_time(task["runtime"]))] * timed)
    table.add_row("Total", "", "", _score(report), style="bold")
    return table


def _closing_lines(report: Report, context: Context) -> Iterator[Text]:
    for notice in report["notices"]:
        yield harmless(notice, "yellow")
    for task in report["tasks"]:
        if run := task.get("older_gpu"):
            yield harmless(f"  {task['name']} on the {run['gpu']}: {older_gpu_sentence(run)}")
    if report["open_points"]:
        yield Text(f"{points(report['open_points'])} points could not be graded. They do not count as zero.")
    if report["hidden_points"]:
        yield Text(f"{points(report['hidden_points'])} points belong to hidden cases, which the staff run.")
    waiting = [task for task in report["tasks"] if task["verdict"] == "not_started"]
    if waiting and not any(task["verdict"] in FAILURES for task in report["tasks"]):
        task = waiting[0]
        file = context.folder / task["file"]
        start = "Begin with" if len(waiting) == len(report["tasks"]) else "Next is"
        action = f"open {file}, which states the task" if file.exists() else f"{file} is missing"
        yield harmless(f"{start} {task['name']}: {action}.", "bold")
        yield harmless(f"Check your work with: {context.command(task['name'], False)}")
