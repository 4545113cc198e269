#!/usr/bin/env python3
"""What the timed size adds to a grade in CPU time, and how much the estimate varies with the seed."""

import json
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from programs import ROOT

sys.path.insert(0, str(ROOT / "grader"))

from warpgrade.authoring.usage import children_seconds

SEEDS = 3
SOLUTIONS = [
    ("reference/sgemm_naive", "sgemm_naive"),
    ("reference/sgemm_tiled", "sgemm_tiled"),
    ("reference/sgemm_fast", "sgemm_fast"),
    ("reference/hgemm", "hgemm"),
    ("reference/rmm", "rmm"),
    ("tests/submissions/tiled_dynamic_shared", "sgemm_fast"),
    ("tests/submissions/thread_per_row", "sgemm_fast"),
]


def cost_of_grading(folder: str, task: str, runtime: str, report: Path) -> float:
    # A new seed each time, or the result would come from the cache.
    options = ["--task", task, "--device", "cpu", "--runtime", runtime, "--seed", str(random.getrandbits(30))]
    before = children_seconds()
    command = [sys.executable, str(ROOT / "run_grader.py"), "grade", str(ROOT / folder), *options]
    subprocess.run([*command, "--json", str(report)], stdout=subprocess.DEVNULL, cwd=ROOT)
    return children_seconds() - before


def main() -> None:
    with tempfile.NamedTemporaryFile() as file:
        report = Path(file.name)
        for folder, task in SOLUTIONS:
            cost_of_grading(folder, task, "model", report)  # Compiles, and models the reference.
            costs, estimates = [], []
            for _ in range(SEEDS):
                without = cost_of_grading(folder, task, "none", report)
                costs.append(cost_of_grading(folder, task, "model", report) - without)
                estimates.append(json.loads(report.read_text())["tasks"][0]["runtime"]["ms"])
            spread = max(estimates) / min(estimates) - 1
            print(
                f"{folder}: {statistics.median(costs):.2f} CPU-s, estimates within {spread:.1%}", flush=True
            )


if __name__ == "__main__":
    main()
