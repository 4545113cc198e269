"""Builds the C++ programs with CMake, again whenever their sources have changed."""

import os
import re
import shutil
import zlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import locked, write_atomically
from warpgrade.machine import usable_cores, usable_memory
from warpgrade.setup import conda, system_packages
from warpgrade.setup.compilers import Compilers
from warpgrade.setup.steps import announce, run_step

BYTES_PER_BUILD_JOB = 1 << 30


class Tools(NamedTuple):
    cmake: Path
    options: dict[str, object]


def _headers_of(nvcc: Path) -> str:
    """nvcc may be a wrapper script, so it is asked."""
    folder = re.search(r'INCLUDES="-I([^"]+)"', run_step([nvcc, "--dryrun", "-E", "-x", "cu", os.devnull]))
    return folder[1] if folder else "/usr/include"


def _conda_tools(cuda_headers: Sequence[str | Path]) -> Tools:
    prefix = conda.BUILD_TOOLS.provide()
    options: dict[str, object] = {
        "CMAKE_CXX_COMPILER": conda.HOST_COMPILER.provide() / "bin" / "g++",
        "CMAKE_PREFIX_PATH": prefix,
        "CMAKE_MAKE_PROGRAM": prefix / "bin" / "ninja",
        "WARPGRADE_CUDA_HEADERS": ";".join(map(str, cuda_headers)),
        "WARPGRADE_PORTABLE": "ON",
    }
    return Tools(prefix / "bin" / "cmake", options)


def portable_tools() -> Tools:
    """For programs that run on any Linux with glibc 2.28 or later, and with any nvcc of CUDA 12 or 13."""
    return _conda_tools(
        [next(each.provide().glob("targets/*/include")) for each in conda.CUDA_HEADERS.values()]
    )


def portable_problem() -> str | None:
    """Why the tools for portable programs can't be had, if so."""
    try:
        portable_tools()
    except WarpgradeError as error:
        return str(error)
    return None


def _local_tools(compilers: Compilers, *, tests: bool) -> Tools:
    """The system's own where they are complete. Its compiler is never mixed with conda-forge's libraries."""
    headers = _headers_of(compilers.nvcc)
    if absent := system_packages.missing(compilers.host, tests=tests):
        try:
            return _conda_tools([headers])
        except WarpgradeError as error:
            raise WarpgradeError(
                f"{error}\nPackages are missing and could not be installed. Run:\n"
                f"  sudo apt-get install {' '.join(absent)}"
            ) from error
    options: dict[str, object] = {"CMAKE_CXX_COMPILER": compilers.host, "WARPGRADE_CUDA_HEADERS": headers}
    if ninja := shutil.which("ninja"):
        options["CMAKE_MAKE_PROGRAM"] = ninja
    return Tools(Path("cmake"), options)


def _sources() -> list[str]:
    paths = [str(layout.SOURCE / "CMakeLists.txt")]
    for top in ("cmake", "grader"):
        for parent, folders, files in os.walk(layout.SOURCE / top):
            folders[:] = [name for name in folders if Path(parent, name) != layout.PACKAGE]
            paths += (f"{parent}/{name}" for name in files if not name.startswith("."))
    return sorted(paths)


class Build(NamedTuple):
    folder: Path
    made_with: Sequence[Path]  # A change to one of these programs starts a build too.
    find_tools: Callable[[], Tools]

    def _fingerprint(self) -> str:
        """Asking the build tool instead would take most of the time of a `make test` with nothing to do."""
        stats = ((path, os.stat(path)) for path in [*map(str, self.made_with), *_sources()])
        return "".join(f"{path} {stat.st_size} {int(stat.st_mtime * 1000)}\n" for path, stat in stats)

    def _is_current(self) -> bool:
        stamp, judge = self.folder / "built-from.txt", self.folder / "bin" / "warpgrade-judge"
        return stamp.exists() and judge.exists() and stamp.read_text() == self._fingerprint()

    def provide(self) -> Path:
        """Takes a few milliseconds when nothing has changed, and is safe to call from several processes."""
        if not self._is_current():
            with locked(self.folder / "build.lock"):
                if not self._is_current():
                    self._run({}, ["all"])
        return self.folder

    def provide_with_tests(self, sanitizers: str = "", targets: Sequence[str] = ("all",)) -> Path:
        with locked(self.folder / "build.lock"):
            self._run({"WARPGRADE_TESTS": "ON", "WARPGRADE_SANITIZE": sanitizers}, targets)
        return self.folder

    def _configure(self, tools: Tools, options: dict[str, object]) -> None:
        # CMake refuses a folder whose project has moved, and keeps what it found with other tools.
        setting, known = f"{layout.SOURCE} {tools}", self.folder / "configured-with.txt"
        is_new = not known.exists() or known.read_text() != setting
        if is_new:
            (self.folder / "CMakeCache.txt").unlink(missing_ok=True)
            shutil.rmtree(self.folder / "CMakeFiles", ignore_errors=True)
        announce(
            "Building the grader. This takes a minute or two, once." if is_new else "Updating the grader."
        )
        generator = "Ninja" if "CMAKE_MAKE_PROGRAM" in tools.options else "Unix Makefiles"
        settings = [f"-D{name}={value}" for name, value in (tools.options | options).items()]
        run_step([tools.cmake, "-S", layout.SOURCE, "-B", self.folder, "-G", generator, *settings])
        known.write_text(setting)

    def _run(self, options: dict[str, object], targets: Sequence[str]) -> None:
        fingerprint = self._fingerprint()  # Taken first, so that an edit during the build is seen next time.
        tools = self.find_tools()
        self._configure(tools, options)
        jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or min(
            usable_cores(), usable_memory() // BYTES_PER_BUILD_JOB
        )
        run_step(
            [tools.cmake, "--build", self.folder, "--parallel", str(jobs or 1), "--target", *targets],
            {"MAKEFLAGS": "--no-print-directory"},
        )
        write_atomically(self.folder / "built-from.txt", fingerprint)


def portable_build() -> Build:
    return Build(layout.workspace() / "build-portable", (), portable_tools)


def local_build(compilers: Compilers, *, tests: bool = False, variant: str = "") -> Build:
    """A chosen toolkit gets a folder of its own, so that going back and forth rebuilds nothing."""
    words = ["build"]
    if layout.INSTALLED or os.environ.get("WARPGRADE_NVCC"):
        words.append(f"{zlib.crc32(f'{layout.SOURCE} {compilers.nvcc}'.encode()):08x}")
    folder = layout.workspace() / "-".join([*words, *filter(None, variant.split(","))])
    return Build(folder, (compilers.nvcc, compilers.host), lambda: _local_tools(compilers, tests=tests))
