#!/usr/bin/env python3
"""Times `grade --input` on large data files. Without a GPU it times the reader alone.

Given the original course's main.cu, it also builds and runs that program on the same solution and file.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "grader"))

from warpgrade import assignment, grading, layout  # noqa: E402

SOLUTION = ROOT / "tests" / "submissions" / "rmm_direct"


def seconds(*command: str | Path, cwd: Path = ROOT) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def grade_seconds(file: Path) -> float:
    """With an empty cache, so that the solution and the oracle are compiled too."""
    with tempfile.TemporaryDirectory() as cache:
        os.environ["WARPGRADE_CACHE"] = cache
        return seconds(*layout.own_command(), "grade", SOLUTION, "--input", file, "--device", "gpu")


def reading_rate(grader: grading.Grader, file: Path, threads: int | None) -> float:
    """MB/s. For a submission without the task's file, the judge reads the data and does nothing else."""
    with tempfile.TemporaryDirectory() as empty:
        start = time.perf_counter()
        grader.grade(Path(empty), grading.Options(input=file, device="cpu", threads=threads))
        return file.stat().st_size / 1e6 / (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--course-main", type=Path, metavar="main.cu")
    course_main = parser.parse_args().course_main
    grader = grading.Grader(assignment.load(ROOT))
    gpus = grading.machine(grader.programs, grader.assignment.cache)["gpus"]
    print(gpus[0]["name"] if gpus else "no GPU", f"with {len(os.sched_getaffinity(0))} cores")

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        files = {size: folder / f"input_{size}.in" for size in ((2048, 4096, 8192) if gpus else (8192,))}
        for size, file in files.items():
            written = seconds(*layout.own_command(), "data", str(size), "--out", file)
            print(f"N={size}: written in {written:.2f} s", flush=True)
        rates = [reading_rate(grader, files[8192], threads) for threads in (1, None)]
        print(f"N=8192: read at {rates[0]:.0f} MB/s on one thread, and {rates[1]:.0f} MB/s on all")
        if not gpus:
            return
        ours = {size: grade_seconds(file) for size, file in files.items()}
        for size, taken in ours.items():
            print(f"N={size}: compiled, run and every element verified in {taken:.2f} s", flush=True)
        if course_main:
            shutil.copy(course_main, folder / "main.cu")
            built = seconds(grader.programs.nvcc, "-I", SOLUTION, "main.cu", "-o", "course", cwd=folder)
            ran = seconds(folder / "course", files[2048])
            print(
                f"N=2048: the course's program is built in {built:.2f} s and runs in {ran:.2f} s,",
                f"{(built + ran) / ours[2048]:.1f} times as long",
            )


if __name__ == "__main__":
    main()
