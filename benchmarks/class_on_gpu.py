#!/usr/bin/env python3
"""Times a batch of 48 seven-task submissions on a GPU, and holds its time ratios to those graded alone.

Usage: class_on_gpu.py [SUBMISSIONS [SECONDS [JOBS]]].
After SECONDS (190) it stops and reports on the part done.
"""

import json
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

from generated_class import COURSE, hand_in, solution, start_batch

from warpgrade.grading import Grader, Options
from warpgrade.report import Report

# Half of the class hands in other kernels than the references, so that not every ratio is 1.
KINDS = [{}, {"sgemm_fast": "sgemm_tiled", "sgemm_naive": "sgemm_tiled"}]


def sources(kind: int) -> dict[str, str]:
    swapped = {task: solution(other, task) for task, other in KINDS[kind].items()}
    return {task: solution(task) for task in COURSE.tasks} | swapped


def ratios(report: Report) -> dict[str, float]:
    return {task["name"]: task["runtime"]["ratio"] for task in report["tasks"] if task["runtime"]}


def main(scratch: Path, size: int = 48, seconds: int = 190, jobs: int = 0) -> None:
    deadline = time.monotonic() + seconds
    os.environ["WARPGRADE_CACHE"] = str(scratch / "cache")
    grader, alone = Grader(COURSE), []
    for kind in range(len(KINDS)):
        hand_in(scratch / f"alone{kind}", sources(kind), size + kind)
        start = time.monotonic()
        report = grader.grade(scratch / f"alone{kind}", Options(mode="staff", device="gpu", runtime="gpu"))
        alone.append(ratios(report))
        print(
            f"Alone on {report['gpu']}: {report['score']:g} points in {time.monotonic() - start:.1f} s",
            flush=True,
        )

    for number in range(size):
        hand_in(scratch / "class" / str(number), sources(number % len(KINDS)), number)
    start = time.monotonic()
    batch = start_batch(
        scratch / "class", scratch / "out", "--device", "gpu", *[f"--jobs={jobs}"] * (jobs > 0)
    )
    try:
        batch.wait(deadline - start)
    except subprocess.TimeoutExpired:
        os.killpg(batch.pid, signal.SIGKILL)
    took = time.monotonic() - start

    errors, verdicts = defaultdict(list), Counter[str]()
    results = list(scratch.glob("out/results/*.json"))
    for path in results:
        report, kind = json.loads(path.read_text())["report"], int(path.stem) % len(KINDS)
        verdicts.update("open" if task["open_points"] else task["verdict"] for task in report["tasks"])
        for task, ratio in ratios(report).items():
            errors[kind, task].append(abs(ratio / alone[kind].get(task, float("nan")) - 1))
    print(*(scratch / "out.log").read_text().splitlines()[-12:], sep="\n")
    print(f"\n{len(results)} of {size} in {took:.0f} s on {len(os.sched_getaffinity(0))} cores: ", end="")
    print(f"{took / max(len(results), 1):.2f} s each. Tasks: {dict(verdicts)}")
    for (kind, task), off in sorted(errors.items()):
        print(
            f"kind {kind} {task:12} ratio alone {alone[kind].get(task, 0):6.3f}; in the batch off by "
            f"{statistics.median(off):.2%} in the median and {max(off):.2%} at most"
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), *map(int, sys.argv[1:]))
