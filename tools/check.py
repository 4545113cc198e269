"""`make check`, `lint`, `sanitize` and `format`: sets up, then runs the project's own tests and linters."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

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
THREADED_TESTS = "Launch.*:Races.*"
CORES = str(usable_cores())
IN_CI = os.environ.get("CI", "").lower() in {"true", "1"}

Step = Callable[[], bool]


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
    try:
        building.portable_tools()
    except WarpgradeError as error:
        if IN_CI:
            raise
        print(f"{error}\nThe tests will run on a build for this machine alone.", flush=True)
        return building.local_build(provide_compilers(), tests=True).provide_with_tests()
    return building.portable_build().provide_with_tests()


def sanitized_build(sanitizers: str, target: str = "all") -> Path:
    build = building.local_build(provide_compilers(), tests=True, variant=sanitizers)
    return build.provide_with_tests(sanitizers, [target])


def unit_tests_pass(build: Path, *selection: str) -> bool:
    ctest = (
        (build / "CMakeCache.txt").read_text().partition("CMAKE_CTEST_COMMAND:INTERNAL=")[2].splitlines()[0]
    )
    options = ("--output-on-failure", "--no-tests=error", "--parallel", CORES)
    return linters.succeeds(ctest, "--test-dir", build, *options, *selection)


def pytest_passes(build: Path, *selection: str) -> bool:
    pytest = (sys.executable, "-m", "pytest", "-q", "--numprocesses", CORES, "--dist", "loadgroup")
    return linters.succeeds("env", f"WARPGRADE_PREBUILT={build}", *pytest, *selection)


def memory_is_used_soundly() -> bool:
    build = sanitized_build("address,undefined")
    # The toolchain's tests spend their minute in nvcc, and the programs go through its code anyway.
    # The narrower instruction sets are built from the same templates as the machine's own.
    skipped = "toolchain|cpu_device_(portable|avx2)"
    return unit_tests_pass(build, "--exclude-regex", skipped) and pytest_passes(build, "tests/programs")


def threads_do_not_race() -> bool:
    build = sanitized_build("thread", "test_cpu_device")
    return linters.succeeds(build / "bin" / "test_cpu_device", f"--gtest_filter={THREADED_TESTS}")


def test_steps(build: Path) -> dict[str, Step | None]:
    set_up_test_programs()
    return {"GoogleTest": partial(unit_tests_pass, build), "pytest": partial(pytest_passes, build)}


def sanitizer_steps() -> dict[str, Step | None]:
    return {"ASan, UBSan": memory_is_used_soundly, "TSan": threads_do_not_race}


def lint_steps(build: Path) -> dict[str, Step | None]:
    found = {name: linters.find(name) for name in linters.LINTERS}
    return {
        name: partial(linters.LINTERS[name], path, build) if path else None for name, path in found.items()
    }


def run_all(steps: dict[str, Step | None]) -> int:
    outcomes = {}
    for name, step in steps.items():
        if step is None:
            outcomes[name] = "FAILED: not installed" if IN_CI else "SKIPPED: not installed"
            continue
        print(f"\n== {name}", flush=True)
        start = time.monotonic()
        outcomes[name] = f"{'ok' if step() else 'FAILED'} ({time.monotonic() - start:.0f} s)"
    print("", *(f"{name:14}{outcome}" for name, outcome in outcomes.items()), sep="\n")
    return int(any(outcome.startswith("FAILED") for outcome in outcomes.values()))


def main() -> int:
    set_up_python()
    if sys.argv[1:] == ["format"]:
        ruff, clang_format = linters.find("ruff"), linters.find("clang-format")
        if not (ruff and clang_format):
            raise WarpgradeError("ruff and clang-format could not be installed.")
        return int(not linters.format_in_place(ruff, clang_format))
    compilers = provide_compilers()
    os.environ.update(WARPGRADE_NVCC=str(compilers.nvcc), WARPGRADE_CXX=str(compilers.host))
    if sys.argv[1:] == ["sanitize"]:
        return run_all(sanitizer_steps())
    build = main_build()
    tests = {} if sys.argv[1:] == ["lint"] else test_steps(build) | sanitizer_steps()
    return run_all(lint_steps(build) | tests)


if __name__ == "__main__":
    sys.exit(cli.exit_status(main))
