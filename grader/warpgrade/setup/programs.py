"""Provides the C++ programs: prebuilt, or built here when their sources have changed."""

import os
import shutil
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warpgrade import layout
from warpgrade.files import locked, write_atomically
from warpgrade.setup import cuda, system_packages
from warpgrade.setup.steps import announce, run_step

BYTES_PER_BUILD_JOB = 1 << 30
CONTAINER_MEMORY_LIMITS = (
    Path("/sys/fs/cgroup/memory.max"),
    Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"),
)


class Programs(NamedTuple):
    folder: Path  # Holds bin/ and lib/.
    nvcc: Path

    @property
    def judge(self) -> Path:
        return self.folder / "bin" / "warpgrade-judge"

    @property
    def warden(self) -> Path:
        return self.folder / "bin" / "warpgrade-warden"

    @property
    def runner(self) -> Path:
        return self.folder / "bin" / "warpgrade-run"


def provide_programs() -> Programs:
    """Sets up whatever is missing. Takes a few milliseconds when nothing is, and is safe to call at once."""
    nvcc = cuda.provide_nvcc()
    if prebuilt := os.environ.get("WARPGRADE_PREBUILT"):
        return Programs(Path(prebuilt).absolute(), nvcc)
    # The stand-in runtime has the structure layouts of the CUDA headers that it was compiled with.
    if layout.INSTALLED and (layout.PREBUILT / f"cuda{cuda.major_version(nvcc)}").exists():
        return Programs(layout.PREBUILT, nvcc)
    folder = build_folder(nvcc)
    if not _is_current(folder, nvcc):
        with locked(folder / "build.lock"):
            if not _is_current(folder, nvcc):
                _build(folder, nvcc, tests=False)
    return Programs(folder, nvcc)


def build_with_tests(sanitizers: str = "", targets: Sequence[str] = ()) -> Programs:
    """Each set of sanitizers has a folder of its own."""
    nvcc = cuda.provide_nvcc()
    folder = build_folder(nvcc)
    if sanitizers:
        folder = folder.with_name(f"{folder.name}-{sanitizers.replace(',', '-')}")
    with locked(folder / "build.lock"):
        _build(folder, nvcc, tests=True, sanitizers=sanitizers, targets=targets)
    return Programs(folder, nvcc)


def build_folder(nvcc: Path) -> Path:
    """A chosen toolkit gets a folder of its own, so that going back and forth rebuilds nothing."""
    if layout.INSTALLED or os.environ.get("WARPGRADE_NVCC"):
        return layout.workspace() / f"build-{zlib.crc32(f'{layout.SOURCE} {nvcc}'.encode()):08x}"
    return layout.workspace() / "build"


def usable_cores() -> int:
    return len(os.sched_getaffinity(0))


def _memory() -> int:
    """The machine's, or less in a container."""
    limits = [path.read_text().strip() for path in CONTAINER_MEMORY_LIMITS if os.access(path, os.R_OK)]
    physical = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min([physical, *(int(limit) for limit in limits if limit.isdecimal())])


def _fingerprint(nvcc: Path) -> str:
    """Asking the build tool instead would take most of the time of a `make test` with nothing to do."""
    paths = [str(nvcc.resolve()), str(layout.SOURCE / "CMakeLists.txt")]
    for top in ("cmake", "grader"):
        for parent, folders, files in os.walk(layout.SOURCE / top):
            folders[:] = [name for name in folders if Path(parent, name) != layout.PACKAGE]
            paths += (f"{parent}/{name}" for name in files if not name.startswith("."))
    stats = ((path, os.stat(path)) for path in sorted(paths))
    return "".join(f"{path} {stat.st_size} {int(stat.st_mtime * 1000)}\n" for path, stat in stats)


def _is_current(folder: Path, nvcc: Path) -> bool:
    stamp = folder / "built-from.txt"
    return (
        stamp.exists() and Programs(folder, nvcc).judge.exists() and stamp.read_text() == _fingerprint(nvcc)
    )


def _forget_if_moved(folder: Path) -> None:
    """CMake refuses a build folder whose project was moved or copied."""
    cache = folder / "CMakeCache.txt"
    if cache.exists() and f"CMAKE_HOME_DIRECTORY:INTERNAL={layout.SOURCE}\n" not in cache.read_text():
        cache.unlink()
        shutil.rmtree(folder / "CMakeFiles", ignore_errors=True)


def _build(
    folder: Path, nvcc: Path, *, tests: bool, sanitizers: str = "", targets: Sequence[str] = ()
) -> None:
    fingerprint = _fingerprint(nvcc)  # Taken first, so that an edit during the build is seen next time.
    cmake = system_packages.provide(tests=tests)
    _forget_if_moved(folder)
    first_time = not (folder / "CMakeCache.txt").exists()
    announce(
        "Building the grader. This takes a minute or two, once."
        if first_time
        else "Updating the grader's build."
    )

    options = [f"-DWARPGRADE_NVCC={nvcc}", f"-DWARPGRADE_SANITIZE={sanitizers}"]
    options.append(f"-DCMAKE_PREFIX_PATH={';'.join(map(str, system_packages.library_prefixes()))}")
    if system_packages.prefix("fmt").exists():  # It was built for a newer C++ library than the system's.
        options.append("-DWARPGRADE_PORTABLE=ON")
    if tests:
        options.append("-DWARPGRADE_TESTS=ON")
    if first_time and shutil.which("ninja"):
        options.append("-GNinja")
    run_step([cmake, "-S", layout.SOURCE, "-B", folder, *options])

    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or min(
        usable_cores(), _memory() // BYTES_PER_BUILD_JOB
    )
    build: list[str | Path] = [
        cmake,
        "--build",
        folder,
        "--parallel",
        str(jobs or 1),
        "--target",
        *(targets or ["all"]),
    ]
    run_step(build, {"MAKEFLAGS": "--no-print-directory"})
    write_atomically(folder / "built-from.txt", fingerprint)
