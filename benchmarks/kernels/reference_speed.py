#!/usr/bin/env python3
"""Times the reference solutions beside their yardsticks on the local GPU, in one process."""

import statistics

from gpu_times import measure

ROUNDS = 3
DIRECT_RMM = "tests/submissions/rmm_direct/gpu_thread.h"
COMPARISONS = [
    ("sgemm_fast", "2048x2048x2048", "reference/sgemm_fast/sgemm_fast.cu", "cublas"),
    ("sgemm_fast", "4096x4096x4096", "reference/sgemm_fast/sgemm_fast.cu", "cublas"),
    ("hgemm", "4096x4096x4096", "reference/hgemm/hgemm.cu", "cublas"),
    ("rmm", "8192", "reference/rmm/gpu_thread.h", DIRECT_RMM),
]


def main() -> None:
    rows = [
        {"file": file, "function": function, "defines": "", "shape": shape, "clock": "kernels"}
        for function, shape, *files in COMPARISONS
        for file in files * ROUNDS
    ]
    measure(rows)
    for index, (function, shape, _, yardstick) in enumerate(COMPARISONS):
        own = rows[2 * ROUNDS * index : 2 * ROUNDS * (index + 1)]
        ours, theirs = (statistics.median(float(row["ms"]) for row in own[start::2]) for start in (0, 1))
        print(
            f"{function} at {shape}: {ours:.3f} ms, {yardstick}: {theirs:.3f} ms, "
            f"speed ratio {theirs / ours:.3f}, largest error {own[0]['error']}"
        )


if __name__ == "__main__":
    main()
