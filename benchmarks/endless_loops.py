#!/usr/bin/env python3
"""Times the grading of submissions that never end: one task, and then all of them."""

import resource
import tempfile
import time
from collections import Counter
from pathlib import Path

from generated_class import COURSE, hand_in

from warpgrade.grading import Grader, Options

LOOPS = {
    "a kernel's loop": "spin<<<1, 32>>>(1);",
    "a host loop": "for (volatile int on = 1; on;) {}",
    "sleeping and spinning": "for (;;) { usleep(1000); for (volatile int i = 0; i < 100000; i = i + 1) {} }",
    "a loop of cudaMemset": "void* p; cudaMalloc(&p, 1 << 20); for (;;) cudaMemset(p, 0, 1 << 20);",
}
ABOVE = """#include <unistd.h>
#include <mma.h>
using nvcuda::wmma::layout_t;
__global__ void spin(int on) { for (volatile int go = on; go;) {} }
"""


def main(scratch: Path) -> None:
    grader = Grader(COURSE)
    signatures = {task["name"]: task["signature"] for task in grader.outline()["tasks"]}
    print("| Endless | Tasks | Seconds | CPU seconds | Verdicts |\n|---|---:|---:|---:|---|")
    runs = [*((loop, ["sgemm_naive"]) for loop in LOOPS), ("a host loop", list(signatures))]
    for number, (loop, tasks) in enumerate(runs):
        folder = scratch / str(number)
        hand_in(folder, {task: f"{ABOVE}{signatures[task]} {{ {LOOPS[loop]} }}" for task in tasks}, number)
        start, before = time.monotonic(), resource.getrusage(resource.RUSAGE_CHILDREN)
        report = grader.grade(folder, Options(tasks=tasks, device="cpu", reuse=False))
        took, after = time.monotonic() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        used = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        verdicts = dict(Counter(task["verdict"] for task in report["tasks"]))
        print(f"| {loop} | {len(tasks)} | {took:.1f} | {used:.1f} | {verdicts} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
