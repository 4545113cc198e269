#!/usr/bin/env python3
"""Grades a generated class on the CPU device: whole, killed and resumed, and in part on Slurm (as root).

Usage: class_of_300.py [STUDENTS [FOLDER]]. Most students hand in one task, to keep it short.
"""

import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from generated_class import COURSE, grades, hand_in, layout, solution, start_batch

sys.path.insert(0, str(layout.SOURCE / "tools"))

from slurm_cluster import running_cluster


def edited(task: str, old: str, new: str) -> dict[str, str]:
    assert old in solution(task), f"{task} no longer has: {old}"
    return {task: solution(task).replace(old, new, 1)}


# Each kind's share of the class, and its files.
KINDS = {
    "correct, all tasks": (1, {task: solution(task) for task in COURSE.tasks}),
    "correct, timed": (6, {"sgemm_tiled": solution("sgemm_tiled")}),
    "correct": (28, {"dmma_tile": solution("dmma_tile")}),
    "wrong answer": (8, edited("sgemm_naive", "int k = 0", "int k = 1")),
    "out of bounds": (8, edited("sgemm_naive", "row >= M || ", "")),
    "race": (6, edited("sgemm_tiled", "__syncthreads();", "")),
    "compile error": (17, edited("sgemm_naive", "float sum", "flaot sum")),
    "hanging": (2, edited("sgemm_naive", "++k)", "k += M / (M + 1))")),
    "empty": (24, {}),
}


def generate(folder: Path, size: int) -> dict[str, str]:
    hundred = [kind for kind, (share, _) in KINDS.items() for _ in range(share)]
    random.Random(1).shuffle(hundred)
    kinds = {f"s{number:03}": hundred[number % len(hundred)] for number in range(size)}
    for number, (student, kind) in enumerate(kinds.items()):
        hand_in(folder / student, KINDS[kind][1], number)
        (folder / student / "notes.txt").write_text(student)
    return kinds


def part_of(source: Path, students: list[str]) -> Path:
    part = source.with_name("part")
    for student in students:
        shutil.copytree(source / student, part / student)
    return part


def forget_results(cache: Path) -> None:
    """Builds are kept, to save time, but every run executes and judges everything itself."""
    results = list(cache.glob("*/result-*"))
    assert results, "the cache's layout has changed"
    for result in results:
        result.unlink()


def run(source: Path, out: Path, *options: str, kill_after: int | None = None) -> None:
    start, peak = time.monotonic(), 0
    batch = start_batch(source, out, "--device", "cpu", *options)
    while batch.poll() is None:
        if mark := re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{batch.pid}/status").read_text()):
            peak = int(mark[1])
        if kill_after and len(list(out.glob("results/*.json"))) >= kill_after:
            os.killpg(batch.pid, signal.SIGKILL)
        time.sleep(0.2)
    print(
        f"{out.name:8} exit {batch.returncode:2}, {len(list(out.glob('results/*.json'))):3} results after "
        f"{time.monotonic() - start:4.0f} s; the batch's process peaked at {peak / 1024:.0f} MB",
        flush=True,
    )


def main(size: int, scratch: Path) -> None:
    cache, source = scratch / "cache", scratch / "class"
    os.environ["WARPGRADE_CACHE"] = str(cache)
    kinds = generate(source, size)
    students = list(kinds)

    run(source, scratch / "resumed", kill_after=size // 3)
    run(source, scratch / "resumed")
    forget_results(cache)
    run(source, scratch / "whole")
    whole = grades(scratch / "whole")
    assert list(whole) == students
    for (kind, status, score), count in sorted(
        Counter((kinds[id], row["status"], row["score"]) for id, row in whole.items()).items()
    ):
        print(f"  {count:3} x {kind}: {status}, {score} points")
    assert (scratch / "whole/grades.csv").read_bytes() == (scratch / "resumed/grades.csv").read_bytes()
    print("Killed and resumed, grades.csv is the same. Now nothing changed, and a tenth of the class:")
    run(source, scratch / "whole")
    forget_results(cache)
    tenth = students[: size // 10]
    part = part_of(source, tenth)
    run(part, scratch / "tenth")

    forget_results(cache)
    with running_cluster() as environment:
        os.environ.update(environment)
        run(part, scratch / "slurm", "--slurm")
    assert grades(scratch / "slurm") == {student: whole[student] for student in tenth}
    print("On Slurm, the grades are the same.")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(
            int(sys.argv[1]) if sys.argv[1:] else 300,
            Path(sys.argv[2] if sys.argv[2:] else temporary).resolve(),
        )
