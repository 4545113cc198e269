#!/usr/bin/env python3
"""How repeatable measured times are, and for how long they hold the GPU. Needs a GPU, and about two minutes.

repeat   grades some samples ten times each
rmm      lists the scored and the whole times of the samples that take host pointers
busy     grades while another program keeps the GPU busy, which must leave the runtime points open
"""

import argparse
import random
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "grader"))

from warpgrade import assignment, grading  # noqa: E402

SAMPLES = ROOT / "tests" / "submissions"
REPEATED = {"cp_async_pipeline": "sgemm_fast", "hgemm_cp_async": "hgemm", "rmm_presummed": "rmm"}
HOST_POINTERS = (
    "presummed pitched_memcpy2d direct thrust_device_vector managed_memory pinned_streams device_reset"
)
HOG = """
#include <cstdio>
__global__ void spin() { for (long long end = clock64() + 100000000; clock64() < end;) {} }
int main() {
  for (int round = 0; round < 2400; ++round) {
    spin<<<1024, 256>>>();
    cudaDeviceSynchronize();
    if (round == 0) puts("busy"), fflush(stdout);
  }
}
"""


def graded(grader: grading.Grader, sample: str, task: str, seed: int) -> Any:
    """A new seed keeps the build, but not the result."""
    options = grading.Options(tasks=[task], device="gpu", runtime="gpu", mode="staff", seed=seed)
    return grader.grade(SAMPLES / sample, options)["tasks"][0]


def repeat(grader: grading.Grader, seed: int) -> None:
    print("sample, median ms, ratio, farthest of ten ratios from their median, most samples, longest hold")
    for sample, task in REPEATED.items():
        runtimes = [graded(grader, sample, task, seed + offset)["runtime"] for offset in range(10)]
        ratio = statistics.median(each["ratio"] for each in runtimes)
        print(
            f"{sample:20} {statistics.median(each['ms'] for each in runtimes):7.3f} {ratio:6.3f}",
            f"{max(abs(each['ratio'] / ratio - 1) for each in runtimes):6.2%}",
            f"{max(each['samples'] for each in runtimes):3}",
            f"{max(each['breakdown']['gpu_held_ms'] for each in runtimes) / 1000:5.2f} s",
            flush=True,
        )


def rmm(grader: grading.Grader, seed: int) -> None:
    print("sample, scored ms, whole call ms, the reference's scored ms, hold")
    for name in HOST_POINTERS.split():
        runtime = graded(grader, f"rmm_{name}", "rmm", seed)["runtime"]
        print(
            f"{name:22} {runtime['ms']:7.2f} {runtime['whole_call_ms']:7.1f} {runtime['reference_ms']:6.2f}",
            f"{runtime['breakdown']['gpu_held_ms'] / 1000:5.2f} s",
            flush=True,
        )


def busy(grader: grading.Grader, seed: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "hog.cu").write_text(HOG)
        subprocess.run([grader.programs.nvcc, "-arch=native", "hog.cu", "-o", "hog"], cwd=folder, check=True)
        with subprocess.Popen([Path(folder, "hog")], stdout=subprocess.PIPE) as hog:
            try:
                next(iter(hog.stdout or ()))
                task = graded(grader, "cp_async_pipeline", "sgemm_fast", seed)
            finally:
                hog.kill()
    print(
        f"beside a busy program: {task['verdict']}, {task['open_points']} points open. {task['runtime_note']}"
    )


def main() -> None:
    parts = {"repeat": repeat, "rmm": rmm, "busy": busy}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", metavar="PART", help="default: all")
    grader = grading.Grader(assignment.load(ROOT))
    print(grading.machine(grader.programs, grader.assignment.cache)["gpus"][0]["name"])
    for name in parser.parse_args().parts or parts:
        parts[name](grader, random.randrange(1 << 40))


if __name__ == "__main__":
    main()
