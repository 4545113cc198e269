#!/usr/bin/env python3
"""Measures the CPU device against a plain loop, and against Oclgrind and PoCL where they are installed.

Rates are per CPU-second over all processes, less a run of the same program that launches nothing.
WARPGRADE_SIMD=avx2 or portable holds the device to a narrower instruction set.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "grader"))

from warpgrade import layout
from warpgrade.setup.programs import provide_programs

SOURCES = Path(__file__).resolve().parent / "cpu_device"
SIDE = 528
PRODUCTS = ("naive", "tiled")
# Name, side and launches.
LARGER_PRODUCTS = (("registers", 576, 30), ("naive", 2048, 1), ("tiled", 2048, 1), ("swapped", 2048, 1))
OTHER_KERNELS = (
    ("softmax", 1024, 20),
    ("rsqrt", 512, 20),
    ("half2", 512, 10),
    ("to_bf16", 512, 20),
    ("doubles", 512, 10),
    ("atomics", 1024, 100),
    ("histogram", 1024, 60),
    ("syncthreads", 256, 30),
    ("barrier", 256, 10),
    ("stencil", 1024, 30),
    ("reduction", 1024, 30),
    ("scan", 1024, 10),
    ("transpose", 1024, 30),
    ("divergent", 512, 2),
    ("attention", 1024, 20),
    ("sort", 256, 4),
    ("spmv", 1024, 60),
    ("last_block", 1024, 4),
    ("launches", 16, 8),
)
OTHER_TENSOR_TYPES = ("bf16", "tf32", "int8", "fp64")
ROUNDS = 3
CORES = sorted(os.sched_getaffinity(0))


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    peak_bytes: int


def measure(command: Sequence[str | Path], cores: int = 1) -> Usage:
    start = time.perf_counter()
    process = subprocess.Popen(command, preexec_fn=lambda: os.sched_setaffinity(0, CORES[-cores:]))
    _, process.returncode, used = os.wait4(process.pid, 0)
    if process.returncode != 0:
        raise SystemExit(f"{command} failed")
    return Usage(time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss * 1024)


def per_launch(command: Sequence[str | Path], launches: int, cores: int = 1) -> Usage:
    """The best of some rounds. The command takes the number of launches as its last word."""
    idle, busy = ([measure([*command, str(n)], cores) for _ in range(ROUNDS)] for n in (0, launches))

    def least(of: Callable[[Usage], float]) -> float:
        return (min(map(of, busy)) - min(map(of, idle))) / launches

    return Usage(least(lambda u: u.seconds), least(lambda u: u.cpu_seconds), busy[0].peak_bytes)


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.programs = provide_programs()
        subprocess.run(["g++", "-O2", SOURCES / "plain_loop.cpp", "-o", scratch / "plain"], check=True)
        self.plain_rate = SIDE**3 / per_launch([scratch / "plain", str(SIDE)], 8).cpu_seconds
        print(f"The plain loop, n={SIDE}: {self.plain_rate / 1e6:.0f} million multiply-adds per CPU-second")

    def kernel(self, name: str, side: int, launches: int, cores: int = 1, checks: bool = True) -> Usage:
        command: list[str | Path] = [self.programs.runner, "--nvcc", self.programs.nvcc]
        command += ["--cache", layout.user_cache() / "programs", "--findings", self.scratch / "result.json"]
        command += [] if checks else ["--no-checks"]
        return per_launch([*command, SOURCES / "kernels.cu", "--", name, str(side)], launches, cores)

    def instructions(self) -> int:
        """Of the latest run."""
        return int(json.loads((self.scratch / "result.json").read_text())["warp_instructions"])

    def show_product(self, engine: str, name: str, side: int, usage: Usage) -> None:
        rate = side**3 / usage.cpu_seconds
        print(f"  {engine:24} {name:9} n={side:<5} {rate / self.plain_rate:7.4f} times the loop")

    def products(self) -> None:
        for checks, engine in ((True, "CPU device, all checks"), (False, "CPU device, --no-checks")):
            for name in PRODUCTS:
                self.show_product(engine, name, SIDE, self.kernel(name, SIDE, 16, checks=checks))
        for name, side, launches in LARGER_PRODUCTS:
            self.show_product("CPU device, all checks", name, side, self.kernel(name, side, launches))
        for name in ("wmma", *OTHER_TENSOR_TYPES):
            self.show_product("CPU device, all checks", name, SIDE, self.kernel(name, SIDE, 8))

    def peers(self) -> None:
        peer = self.scratch / "peer"
        build = ["g++", "-O2", str(SOURCES / "opencl_peer.cpp"), "-o", str(peer), "-lOpenCL"]
        if subprocess.run(build, capture_output=True).returncode != 0:
            print("  No OpenCL headers (Debian: opencl-clhpp-headers ocl-icd-opencl-dev), so no peers.")
            return
        for name in PRODUCTS:
            if Path("/etc/OpenCL/vendors/pocl.icd").exists():
                command = ["env", "OCL_ICD_VENDORS=pocl.icd", str(peer), name, str(SIDE)]
                self.show_product("PoCL, no checks", name, SIDE, per_launch(command, 4))
            if shutil.which("oclgrind"):
                command = ["oclgrind", "--data-races", str(peer), name, "64"]
                self.show_product("Oclgrind, races (n=64)", name, 64, per_launch(command, 1))

    def kinds(self) -> None:
        print("CPU-milliseconds for one round, and million warp instructions per CPU-second, all checks:")
        for name, side, launches in OTHER_KERNELS:
            seconds = self.kernel(name, side, launches).cpu_seconds
            print(f"  {name:12} {seconds * 1e3:7.1f} {self.instructions() / launches / seconds / 1e6:7.0f}")

    def threads(self) -> None:
        for name, side, launches in (("naive", 1056, 4), ("tiled", 1056, 2), ("atomics", 4096, 10)):
            one, many = (self.kernel(name, side, launches, cores).seconds for cores in (1, len(CORES)))
            print(f"{name}, n={side}: {one / many:.2f}x as fast on {len(CORES)} cores as on one")

    def growth(self) -> None:
        for name, buffers in (
            ("stencil", 2),
            ("exchange", 1),
            ("brighten", 1),
            ("relay", 1),
            ("last_block", 1),
        ):
            for side in (2048, 6480):
                usage = self.kernel(name, side, 1)
                device = buffers * 4 * side**2
                print(
                    f"{name}, {device / 1e6:.0f} MB on the device: peak {usage.peak_bytes / 1e6:.0f} MB "
                    f"({usage.peak_bytes / device:.1f}x), {usage.cpu_seconds / side**2 * 1e9:.1f} ns each"
                )


def main() -> None:
    parts = ["products", "peers", "kinds", "threads", "growth"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    chosen = parser.parse_args().only
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        for part in chosen:
            getattr(bench, part)()


if __name__ == "__main__":
    main()
