#!/usr/bin/env python3
"""Grades each program of times.tsv with the model, and compares the estimates with the measured times."""

import argparse
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
from pathlib import Path
from typing import Any

from programs import HERE, ROOT, Program, program_of, read_table, sizes_of

WORK = ROOT / "build" / "model_accuracy"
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
    name = program.file.stem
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
    small = ", ".join(f"{name} = 128" for name in names)
    text = (ROOT / "reference" / task / "task.toml").read_text().split("[[rules]]")[0]
    text = re.sub(r"(?ms)^cases = \[.*?^\]", f"cases = [{{ {small} }}]", text)
    text = re.sub(r"(?m)^at = .*", f"at = {{ {timed} }}", text)
    text = re.sub(r"(?m)^vendor = .*", "", text)
    (folder / "task.toml").write_text(re.sub(r"hidden = \d+", "hidden = 0", text))
    for oracle in [*ROOT.glob("reference/*.[ch]pp"), *ROOT.glob(f"reference/{task}/*.cpp")]:
        shutil.copy(oracle, folder.parent / oracle.relative_to(ROOT / "reference"))


def modelled(row: dict[str, str]) -> dict[str, Any]:
    """Grades the program in a course with one task."""
    program, task = program_of(row), row["function"]
    course = WORK / "course"
    folder = course / "reference" / task
    shutil.rmtree(course, ignore_errors=True)
    folder.mkdir(parents=True)
    settings = (ROOT / "assignment.toml").read_text()
    (course / "assignment.toml").write_text(re.sub(r"(?m)^tasks = .*", f'tasks = ["{task}"]', settings))
    if task == "solve":
        write_other_task(folder, program, row["shape"])
    else:
        write_product_task(folder, task, sizes_of(row))
    # Only the submission's time matters here, so any recorded time will do for the reference.
    gpu = re.findall(r'(?m)^modelled_gpu = "(.*)"', settings)[0]
    figures = {"format": 1, "solution": "", "modelled": {gpu: 1}, "measured": {}}
    (folder / "figures.json").write_text(json.dumps(figures))

    submission, report = course / "student", course / "report.json"
    submission.mkdir()
    file = "gpu_thread.h" if task == "rmm" else f"{task}.cu"
    (submission / file).write_text(program.macros() + program.file.read_text())
    options = [
        "--device",
        "cpu",
        "--runtime",
        "model",
        "--quick",
        "--json",
        str(report),
        "--assignment",
        str(course),
    ]
    subprocess.run(
        [sys.executable, ROOT / "run_grader.py", "grade", submission, *options],
        stdout=subprocess.DEVNULL,
        env=os.environ | {"WARPGRADE_CACHE": str(WORK / "cache")},
    )
    result: dict[str, Any] = json.loads(report.read_text())["tasks"][0]
    return result


def spearman(pairs: list[tuple[float, float]]) -> float:
    def ranks(values: tuple[float, ...]) -> list[float]:
        return [sum((other < value) + (other == value) / 2 for other in values) for value in values]

    return statistics.correlation(*map(ranks, zip(*pairs, strict=True)))


def group_of(row: dict[str, str]) -> str:
    kind = {"solve": "other kernels", "rmm": "rmm"}.get(row["function"], "sgemm and hgemm")
    return f"{row['set']}, {kind}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression that chooses rows")
    only = parser.parse_args().only

    groups: dict[str, list[tuple[float, float]]] = {}
    for row in read_table(HERE / "times.tsv"):
        label = " ".join([row["set"], row["file"], row["defines"], row["shape"]])
        if not re.search(only, label):
            continue
        task = modelled(row)
        if task["runtime"] is None:
            sys.exit(f"{label}: no estimate. {task['summary']} {task['runtime_note']}")
        pair = (float(row["ms"]), task["runtime"]["ms"])
        groups.setdefault(group_of(row), []).append(pair)
        print(f"{label}: measured {pair[0]:.4g} ms, modelled {pair[1]:.4g} ms", flush=True)

    for name, pairs in groups.items():
        errors = sorted(abs(estimate / measured - 1) for measured, estimate in pairs)
        rank = f"{spearman(pairs):.3f}" if len(pairs) > 2 else "-"
        print(
            f"{name}: {len(pairs)} times, Spearman {rank}, median error {statistics.median(errors):.0%}, "
            f"90th percentile {errors[len(errors) * 9 // 10]:.0%}, worst {errors[-1]:.0%}"
        )


if __name__ == "__main__":
    main()
