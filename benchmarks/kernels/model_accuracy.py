#!/usr/bin/env python3
"""Profiles each program of times.tsv, and compares the estimates with the measured times."""

import argparse
import json
import os
import re
import shutil
import statistics
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from programs import HERE, ROOT, Program, program_of, read_table, sizes_of

sys.path.insert(0, str(ROOT / "grader"))

from warpgrade import assignment
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader, Options
from warpgrade.machine import usable_cores
from warpgrade.setup.programs import provide_programs

PROGRAMS = provide_programs()
OTHER_TASK = """
format = 1
title = "{name}"
file = "solve.cu"
function = "solve"
points = {{ public = 1, runtime = 1 }}
arguments = [
  {{ name = "in", type = "float", role = "input", shape = ["n"] }},
  {{ name = "out", type = "{type}", role = "output", shape = [{shape}] }},
  {{ name = "n", type = "int" }},
]
{tolerance}
cases = [{{ n = 131072 }}]
timed = {{ at = {{ n = {n} }} }}
"""


def write_other_task(folder: Path, program: Program, n: str) -> None:
    name = program.file.stem.split("_")[0]
    bins = re.search(r"BINS=(\d+)", program.defines)
    description = OTHER_TASK.format(
        name=name,
        n=n,
        type="unsigned" if bins else "float",
        shape=bins[1] if bins else 1 if name == "reduction" else '"n"',
        tolerance="" if bins else 'tolerance = { relative = "64 * 2^-24" }',
    )
    (folder / "task.toml").write_text(description)
    oracle = (HERE / "oracle.cpp").read_text()
    (folder / "oracle.cpp").write_text(f"#define {name.upper()}\n{program.macros()}{oracle}")


def write_product_task(folder: Path, task: str, sizes: list[str]) -> None:
    """The assignment's task, timed at these sizes, with one case and no rules."""
    names = "N" if task == "rmm" else "MNK"
    timed = ", ".join(f"{name} = {size}" for name, size in zip(names, sizes, strict=False))
    small = ", ".join(f"{name} = 256" for name in names)
    text = (ROOT / "reference" / task / "task.toml").read_text().split("[[rules]]")[0]
    text = re.sub(r"(?ms)^cases = \[.*?^\]", f"cases = [{{ {small} }}]", text)
    text = re.sub(r"(?m)^at = .*", f"at = {{ {timed} }}", text)
    text = re.sub(r"(?m)^vendor = .*", "", text)
    (folder / "task.toml").write_text(re.sub(r"hidden = \d+", "hidden = 0", text))
    for oracle in [*ROOT.glob("reference/*.[ch]pp"), *ROOT.glob(f"reference/{task}/*.cpp")]:
        shutil.copy(oracle, folder.parent / oracle.relative_to(ROOT / "reference"))


def profile_of(grader: Grader, student: Path) -> dict[str, Any]:
    """Samples the program where that is enough, and otherwise executes all of it."""
    ask = partial(grader.ask, "profile", **grader.files_of(student))
    with suppress(WarpgradeError):
        sampled = ask(Options(device="cpu", quick=True))
        if not any(kernel["cut_short"] for kernel in sampled["kernels"]):
            return sampled
    return ask(Options(device="cpu"))


def modelled_ms(row: dict[str, str]) -> float:
    """Profiles the program in a course with one task."""
    program, task = program_of(row), row["function"]
    with tempfile.TemporaryDirectory() as scratch:
        course = Path(scratch)
        folder = course / "reference" / task
        folder.mkdir(parents=True)
        settings = (ROOT / "assignment.toml").read_text()
        (course / "assignment.toml").write_text(re.sub(r"(?m)^tasks = .*", f'tasks = ["{task}"]', settings))
        if task == "solve":
            write_other_task(folder, program, row["shape"])
        else:
            write_product_task(folder, task, sizes_of(row))
        # The reference's time only decides which programs are too slow to be run to their end.
        gpu = re.findall(r'(?m)^modelled_gpu = "(.*)"', settings)[0]
        figures = {"format": 1, "solution": "", "modelled": {gpu: float(row["ms"])}, "measured": {}}
        (folder / "figures.json").write_text(json.dumps(figures))
        student = course / "student"
        student.mkdir()
        file = "gpu_thread.h" if task == "rmm" else f"{task}.cu"
        (student / file).write_text(program.macros() + program.file.read_text())

        grader = Grader(assignment.load(course), PROGRAMS)
        profile = profile_of(grader, student)
    return float(profile["breakdown"]["kernels"] if row["clock"] == "kernels" else profile["ms"])


def spearman(pairs: list[tuple[float, float]]) -> float:
    def ranks(values: tuple[float, ...]) -> list[float]:
        return [sum((other < value) + (other == value) / 2 for other in values) for value in values]

    return statistics.correlation(*map(ranks, zip(*pairs, strict=True)))


def group_of(row: dict[str, str]) -> str:
    kind = {"solve": "primitives", "rmm": "rmm", "hgemm": "hgemm"}.get(row["function"], "sgemm")
    return f"{row['set']} {kind}"


def label_of(row: dict[str, str]) -> str:
    return " ".join([row["set"], row["file"], row["defines"], row["shape"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression that chooses rows")
    parser.add_argument("--json", type=Path, help="write each group's errors there")
    arguments = parser.parse_args()
    os.environ.setdefault("WARPGRADE_CACHE", str(ROOT / "build" / "model_accuracy"))

    rows = [row for row in read_table(HERE / "times.tsv") if re.search(arguments.only, label_of(row))]
    groups: dict[str, list[tuple[float, float]]] = {}
    with ThreadPoolExecutor(usable_cores()) as pool:
        for row, estimate in zip(rows, pool.map(modelled_ms, rows), strict=True):
            groups.setdefault(group_of(row), []).append((float(row["ms"]), estimate))
            print(
                f"{label_of(row)}: measured {float(row['ms']):.4g} ms, modelled {estimate:.4g} ms", flush=True
            )

    summary = {}
    for name, pairs in sorted(groups.items()):
        errors = sorted(abs(estimate / measured - 1) for measured, estimate in pairs)
        summary[name] = {"median": statistics.median(errors), "worst": errors[-1]}
        rank = f"{spearman(pairs):.3f}" if len(pairs) > 2 else "-"
        print(
            f"{name}: {len(pairs)} times, Spearman {rank}, median error {statistics.median(errors):.1%}, "
            f"90th percentile {errors[len(errors) * 9 // 10]:.0%}, worst {errors[-1]:.0%}"
        )
    if arguments.json:
        arguments.json.write_text(json.dumps(summary, indent=1) + "\n")


if __name__ == "__main__":
    main()
