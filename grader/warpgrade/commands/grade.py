"""`grade`: grades one submission."""

import argparse
import json
import shlex
from pathlib import Path

from warpgrade import assignment, editors, grading, layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.judge import Interrupted
from warpgrade.report import Report


def seed(text: str) -> int:
    if not (text.isdecimal() and int(text) < 2**63):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 2^63 - 1")
    return int(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the submission: a folder with one file per task")
    add("--task", action="append", metavar="T", help="grade only this task (may be repeated)")
    add("--input", type=Path, metavar="FILE", help="grade on this data file alone")
    add("--case", metavar="SIZE", help="run one case, such as 3x5x7, and show its values")
    add("--device", choices=("auto", "gpu", "cpu"), default="auto", help="auto uses a GPU if one works")
    add("--seed", type=seed, metavar="S", help="seeds the cases' values (default: 1)")
    add("--runtime", choices=("auto", "model", "gpu", "none"), help="where runtime points come from")
    add("--quick", action="store_true", help="only the small cases and an estimate: a provisional score")
    add("--staff", action="store_true", help="grade as `batch` does: secret seed, hidden cases in full")
    add("--json", type=Path, metavar="FILE", help="write the report as JSON")
    add("--html", type=Path, metavar="FILE", help="write the report as a web page")
    add("--watch", action="store_true", help="grade again whenever a file is saved")
    add("--no-cache", action="store_true", help="ignore earlier builds and results")
    add("-v", "--verbose", action="store_true", help="show every case, finding and printed output")


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.folder.is_dir():
        raise WarpgradeError(f"{arguments.folder} is not a folder. Name the folder with the tasks' files.")
    if not arguments.watch:
        return _grade(arguments)
    from warpgrade.watching import repeat_on_each_save

    repeat_on_each_save(arguments.folder, lambda: _grade(arguments))
    return 0


def _grade(arguments: argparse.Namespace) -> int:
    grader = grading.Grader(assignment.load(arguments.assignment))
    options = grading.Options(
        tasks=arguments.task and list(dict.fromkeys(arguments.task)),
        input=arguments.input,
        case=arguments.case,
        device=arguments.device,
        mode="staff" if arguments.staff else "student",
        seed=arguments.seed,
        runtime=arguments.runtime,
        quick=arguments.quick,
        reuse=not arguments.no_cache,
    )
    from warpgrade.terminal.progress import progress_display

    try:
        with progress_display() as on_progress:
            report = grader.grade(arguments.folder, options, on_progress)
    except Interrupted as interruption:
        _publish(interruption.answer, arguments, grader.assignment.root)
        raise
    course = grader.assignment
    if (course.root / ".vscode").is_dir() and arguments.folder.resolve() == course.root / "student":
        editors.write_compile_flags(course, grader.programs.nvcc, report["architecture"])
    _publish(report, arguments, course.root)
    return grading.exit_status(report)


def _publish(report: Report, arguments: argparse.Namespace, course: Path) -> None:
    if arguments.json:
        write_atomically(arguments.json, json.dumps(report, indent=1, ensure_ascii=False) + "\n")
    if arguments.html:
        from warpgrade.html import write_student_page

        command = _command_for(None, report["seed"], arguments, course)
        write_student_page(report, arguments.folder, arguments.html, command)
    _print(report, arguments, course)


def _print(report: Report, arguments: argparse.Namespace, course: Path) -> None:
    from warpgrade.terminal.summary import Context, print_report

    def command(task: str, seeded: bool) -> str:
        return _command_for(task, report["seed"] if seeded else None, arguments, course)

    print_report(report, Context(arguments.folder, command, arguments.verbose))


def _command_for(task: str | None, seed: int | None, arguments: argparse.Namespace, course: Path) -> str:
    """The command that grades again, in the form that the reader is likely to have typed."""
    values = {"task": task, "seed": seed, "input": arguments.input, "case": arguments.case}
    values["device"] = None if arguments.device == "auto" else arguments.device
    beyond_make = {"runtime": arguments.runtime, "assignment": arguments.assignment}
    at_home = arguments.folder.resolve() == course / "student" and Path.cwd() == course
    if at_home and (course / "Makefile").exists() and not (arguments.staff or any(beyond_make.values())):
        words = [
            "make",
            "test",
            *(f"{key.upper()}={value}" for key, value in values.items() if value is not None),
            *["QUICK=1"] * arguments.quick,
        ]
    else:
        words = [layout.program_name(), "grade", str(arguments.folder), *["--staff"] * arguments.staff]
        words += ["--quick"] * arguments.quick
        for key, value in (values | beyond_make).items():
            words += [] if value is None else [f"--{key}", str(value)]
    return shlex.join(words)
