#!/usr/bin/env python3
"""Times `make test` as a student meets it: the first run, after an edit, and with nothing changed.

It works in a fresh copy of this checkout, on the CPU device, and takes about five minutes.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "grader"))

from warpgrade import assignment, course_files, distribution, layout
from warpgrade.authoring.usage import children_seconds
from warpgrade.machine import usable_cores
from warpgrade.setup.compilers import provide_compilers

REPEATS = 5
MAKE_TEST = ["make", "test", "DEVICE=cpu", f"PYTHON={sys.executable}"]
# These would shorten the first build.
UNSET = ("CMAKE_CXX_COMPILER_LAUNCHER", "WARPGRADE_PREBUILT", "WARPGRADE_CACHE")


def timed(command: list[str], folder: Path) -> tuple[float, float]:
    """Seconds on the clock, and of CPU."""
    start, cpu = time.perf_counter(), children_seconds()
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start, children_seconds() - cpu


def seconds_to_small_cases(folder: Path) -> tuple[float, tuple[float, float]]:
    """When `make test` first prints an outcome, and what `timed` gives."""
    start, cpu = time.perf_counter(), children_seconds()
    with subprocess.Popen(MAKE_TEST, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as make:
        times = [time.perf_counter() - start for line in make.stdout or () if b"pass" in line]
    if make.returncode != 0:
        raise subprocess.CalledProcessError(make.returncode, MAKE_TEST)
    return times[0], (time.perf_counter() - start, children_seconds() - cpu)


def median(runs: list[tuple[float, float]]) -> tuple[float, float]:
    return statistics.median(run[0] for run in runs), statistics.median(run[1] for run in runs)


def row(what: str, seconds: tuple[float, float], remark: str) -> None:
    print(f"| {what} | {seconds[0]:.2f} | {seconds[1]:.2f} | {remark} |", flush=True)


def after_edit(course: assignment.Assignment, task: str) -> None:
    file, solution = course.stub(task), course.solution(task).read_text()
    nvcc, host, _ = provide_compilers()
    bare = [
        str(nvcc),
        f"-ccbin={host}",
        "-std=c++17",
        "-arch=sm_80",
        "-x",
        "cu",
        "-c",
        str(file),
        "-o",
        os.devnull,
    ]
    if prelude := course.tasks[task].description.get("prelude"):
        (course.root / "prelude.h").write_text(prelude)
        bare += ["-include", "prelude.h"]
    ours, compiles = [], []
    for edit in range(REPEATS + 1):
        file.write_text(f"{solution}\n__global__ void edit_{edit}() {{}}\n")
        ours.append(seconds_to_small_cases(course.root))
        compiles.append(timed(bare, course.root))
    # The first run of a task also compiles its oracle and its reference.
    seconds, nvcc = median([whole for _, whole in ours[1:]]), median(compiles[1:])[0]
    small = statistics.median(first for first, _ in ours[1:])
    ratios = f"small cases {small / nvcc:.1f}x, all {seconds[0] / nvcc:.1f}x `nvcc -c` ({nvcc:.2f} s)"
    row(f"`{task}` edited", seconds, ratios)


def main() -> None:
    for name in UNSET:
        os.environ.pop(name, None)
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        root.chmod(0o755)
        distribution.copy_grader(root)
        course_files.copy_assignment(assignment.load(layout.SOURCE), root, private=True)
        shutil.copytree(layout.PACKAGE / "templates", root / "grader" / "warpgrade" / "templates")
        shutil.copy(layout.SOURCE / "Makefile", root)
        course = assignment.load(root)

        print(f"| `make test`, {usable_cores()} cores | Seconds | CPU seconds | |\n|---|---:|---:|---|")
        row("first run", timed(MAKE_TEST, root), "with the prebuilt programs")
        for task in course.tasks:
            after_edit(course, task)
        row("nothing changed", median([timed(MAKE_TEST, root) for _ in range(15)]), "all tasks solved")


if __name__ == "__main__":
    main()
