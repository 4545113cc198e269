"""`data`: writes an input file in the format of a task's `[data]` table."""

import argparse
from pathlib import Path

from warpgrade import assignment, grading, judge, layout
from warpgrade.commands.grade import seed
from warpgrade.errors import WarpgradeError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("sizes", type=int, nargs="+", metavar="N", help="a value for each scalar in the file, in its order")
    add("--task", metavar="T", help="needed when several tasks read data files")
    add("--seed", type=seed, metavar="S", help="seeds the values")
    add("--out", type=Path, metavar="FILE", help="default: data/input_N.in")


def _choose_task(grader: grading.Grader, chosen: str | None) -> str:
    readers = [task["name"] for task in grader.outline()["tasks"] if task["reads_data"]]
    if not readers:
        raise WarpgradeError("no task of this assignment reads data files.")
    if chosen in readers or (chosen is None and len(readers) == 1):
        return chosen or readers[0]
    raise WarpgradeError(f"name a task that reads data files with --task: {', '.join(readers)}")


def execute(arguments: argparse.Namespace) -> int:
    course = assignment.load(arguments.assignment)
    grader = grading.Grader(course)
    task = _choose_task(grader, arguments.task)
    description = course.tasks[task].description
    scalars = {entry["name"] for entry in description["arguments"] if entry.get("role", "scalar") == "scalar"}
    names = [field for field in description["data"]["fields"] if field in scalars]
    if len(names) != len(arguments.sizes):
        raise WarpgradeError(f"{task} needs one value for each of: {', '.join(names)}")

    out = arguments.out or course.root / "data" / f"input_{'x'.join(map(str, arguments.sizes))}.in"
    if out.exists() and not arguments.out:
        print(f"{layout.shown(out)} is already there, and was left as it is. Use --out for another file.")
    else:
        out.parent.mkdir(parents=True, exist_ok=True)
        request = {"assignment": course.as_request(), "task": task, "out": out.absolute()}
        request["scalars"] = dict(zip(names, arguments.sizes, strict=True))
        if arguments.seed is not None:
            request["seed"] = arguments.seed
        written = judge.ask(grader.programs, "data", request)
        print(f"Wrote {layout.shown(out)} ({written['bytes']:,} bytes).")
    print(
        f"Grade on it with: {layout.program_name()} grade student --task {task} --input {layout.shown(out)}"
    )
    return 0
