"""`make check`, `check-long`, `lint`, `sanitize` and `format`: sets up, then runs the tests and linters."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import TypeVar

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "grader"))

import linters

from warpgrade import cli
from warpgrade.assignment import NUMPY
from warpgrade.errors import WarpgradeError
from warpgrade.machine import usable_cores
from warpgrade.setup import building, python_packages, system_packages
from warpgrade.setup.compilers import provide_compilers

TEST_PACKAGES = {
    "pytest": "pytest>=8",
    "xdist": "pytest-xdist>=3",
    "numpy": NUMPY,
    "IPython": "ipython>=8",
    "nbformat": "nbformat>=5",
}
# Some tests drive these programs, and skip without them. The values are Debian's packages.
TEST_PROGRAMS = {"slurmctld": "slurm-wlm", "munged": "munge", "chromium": "chromium"}
# The toolchain's tests spend their time in nvcc, and the programs go through its code anyway.
MEMORY_CHECKED_PARTS = ("common", "cpu_device", "judge", "model", "sandbox")
# The Thrust program takes 20 s to compile again, and its kernels are those of the CUB program's library.
QUICK_PROGRAMS = ("-k", "not thrust")
THREADED_TESTS = "Launch.*:Races.*"
CORES = str(usable_cores())
IN_CI = os.environ.get("CI", "").lower() in {"true", "1"}

SANITIZED_TARGETS = {
    "address,undefined": ["warpgrade-run", *(f"test_{part}" for part in MEMORY_CHECKED_PARTS)],
    "thread": ["test_cpu_device"],
}

Steps = dict[str, Callable[[], bool] | None]
Outcomes = dict[str, str]
T = TypeVar("T")


def set_up_python() -> None:
    """Only the linters and `make watch` may be missed, outside CI, as on a machine with no network."""
    needed = python_packages.RUNTIME | python_packages.COMPARING | TEST_PACKAGES
    absent = [f"{name}=={version}" for name, version in linters.VERSIONS.items() if not linters.find(name)]
    absent += python_packages.missing(python_packages.WATCHING)
    if absent:
        try:
            python_packages.install([*needed.values(), *absent, *linters.TYPE_STUBS])
        except WarpgradeError:
            if IN_CI or python_packages.missing(needed):
                raise
            print("The linters could not be installed, and will be skipped.", flush=True)
        else:
            python_packages.enter_environment()
    python_packages.require(needed)


def set_up_test_programs() -> None:
    absent = [package for program, package in TEST_PROGRAMS.items() if not shutil.which(program)]
    if absent and system_packages.can_use_apt():
        try:
            system_packages.install_with_apt(absent)
        except WarpgradeError:
            if IN_CI:
                raise
        else:
            return
    if absent:
        print(f"Some tests will be skipped. To run them: sudo apt-get install {' '.join(absent)}", flush=True)


def main_build() -> Path:
    """The tests run on the programs that ship, unless their tools can't be had."""
    if problem := building.portable_problem():
        if IN_CI:
            raise WarpgradeError(problem)
        print(f"{problem}\nThe tests will run on a build for this machine alone.", flush=True)
        return building.local_build(provide_compilers(), tests=True).provide_with_tests()
    return building.portable_build().provide_with_tests()


def sanitized_build(sanitizers: str) -> Path:
    build = building.local_build(provide_compilers(), tests=True, variant=sanitizers)
    return build.provide_with_tests(sanitizers, SANITIZED_TARGETS[sanitizers])


def unit_tests_pass(build: Path, *selection: str) -> bool:
    ctest = (
        (build / "CMakeCache.txt").read_text().partition("CMAKE_CTEST_COMMAND:INTERNAL=")[2].splitlines()[0]
    )
    options = ("--output-on-failure", "--no-tests=error", "--parallel", CORES)
    return linters.succeeds(ctest, "--test-dir", build, *options, *selection)


def pytest_passes(build: Path, *selection: str) -> bool:
    pytest = (sys.executable, "-m", "pytest", "-q", "--numprocesses", CORES, "--dist", "loadgroup")
    # The tests start Python over a thousand times, and some images forbid it to keep its bytecode.
    settings = ("PYTHONDONTWRITEBYTECODE=", f"WARPGRADE_PREBUILT={build}")
    return linters.succeeds("env", *settings, *pytest, *selection)


def sanitizer_steps() -> Steps:
    memory, threads = map(sanitized_build, SANITIZED_TARGETS)
    parts = f"^({'|'.join(MEMORY_CHECKED_PARTS)})$"
    threaded = (threads / "bin" / "test_cpu_device", f"--gtest_filter={THREADED_TESTS}", "--gtest_brief")
    return {
        "ASan units": partial(unit_tests_pass, memory, "--tests-regex", parts),
        "ASan programs": partial(pytest_passes, memory, "tests/programs", *QUICK_PROGRAMS),
        "TSan": partial(linters.succeeds, *threaded),
    }


def lint_steps(build: Path) -> Steps:
    found = {name: linters.find(name) for name in linters.LINTERS}
    return {
        name: partial(linters.LINTERS[name], path, build) if path else None for name, path in found.items()
    }


def run(steps: Steps, at_once: int = 1) -> Outcomes:
    def outcome(name: str) -> str:
        if not (step := steps[name]):
            return "FAILED: not installed" if IN_CI else "SKIPPED: not installed"
        print(f"\n== {name}", flush=True)
        start = time.monotonic()
        return f"{'ok' if step() else 'FAILED'} ({time.monotonic() - start:.0f} s)"

    with ThreadPoolExecutor(at_once) as pool:
        return dict(zip(steps, pool.map(outcome, steps), strict=True))


def beside_pytest(marks: str, other_work: Callable[[Path], T]) -> tuple[Outcomes, T]:
    """The other work uses the cores while tests wait, at a priority that can't make a test late."""
    with ThreadPoolExecutor(1, initializer=os.nice, initargs=(19,)) as idle_time:
        installed = idle_time.submit(set_up_test_programs)
        build = main_build()
        installed.result()
        other = idle_time.submit(other_work, build)
        return run({"pytest": partial(pytest_passes, build, "-m", marks)}), other.result()


def check() -> Outcomes:
    tested, (build, linted) = beside_pytest("not long", lambda build: (build, run(lint_steps(build))))
    return linted | tested | run({"GoogleTest": partial(unit_tests_pass, build)})


def check_long() -> Outcomes:
    tested, sanitizers = beside_pytest("long", lambda _build: sanitizer_steps())
    return tested | run(sanitizers, at_once=2)


COMMANDS: dict[str, Callable[[], Outcomes]] = {
    "check": check,
    "check-long": check_long,
    "lint": lambda: run(lint_steps(main_build())),
    "sanitize": lambda: run(sanitizer_steps(), at_once=2),
}


def report(outcomes: Outcomes) -> int:
    print("", *(f"{name:15}{outcome}" for name, outcome in outcomes.items()), sep="\n")
    return int(any(outcome.startswith("FAILED") for outcome in outcomes.values()))


def main() -> int:
    (command,) = sys.argv[1:]
    set_up_python()
    if command == "format":
        ruff, clang_format = linters.find("ruff"), linters.find("clang-format")
        if not (ruff and clang_format):
            raise WarpgradeError("ruff and clang-format could not be installed.")
        return int(not linters.format_in_place(ruff, clang_format))
    compilers = provide_compilers()
    os.environ.update(WARPGRADE_NVCC=str(compilers.nvcc), WARPGRADE_CXX=str(compilers.host))
    return report(COMMANDS[command]())


if __name__ == "__main__":
    sys.exit(cli.exit_status(main))
