"""Provides the C++ programs: those that came prebuilt where they start, and otherwise a build."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from warpgrade import layout
from warpgrade.setup import building
from warpgrade.setup.compilers import provide_compilers
from warpgrade.setup.steps import announce

NAMES = ("device", "judge", "run", "warden")
SHIPPED = ("bin/warpgrade-*", "lib/*.so.*", "lib/notices.txt", "lib/cuda*/*.a")


class Programs(NamedTuple):
    folder: Path  # Holds bin/ and lib/.
    nvcc: Path
    host_compiler: Path

    @property
    def judge(self) -> Path:
        return self.folder / "bin" / "warpgrade-judge"

    @property
    def warden(self) -> Path:
        return self.folder / "bin" / "warpgrade-warden"

    @property
    def runner(self) -> Path:
        return self.folder / "bin" / "warpgrade-run"

    @property
    def environment(self) -> dict[str, str]:
        """In which they are to run. It names the one host compiler for nvcc, the linker and the oracles."""
        return {**os.environ, "WARPGRADE_CXX": str(self.host_compiler)}


def _starts(program: Path) -> bool:
    """Has the dynamic loader resolve the program's libraries and their versions, and run nothing."""
    try:
        if not os.access(program, os.X_OK):  # Zip files and Windows lose the permission.
            program.chmod(0o755)
        listing = subprocess.run(
            [program], env={**os.environ, "LD_TRACE_LOADED_OBJECTS": "1"}, capture_output=True, check=False
        )
    except OSError:
        return False
    return listing.returncode == 0 and b"not found" not in listing.stdout + listing.stderr


def _prebuilt_serves(cuda: int) -> bool:
    has_libraries = (layout.PREBUILT / "lib" / f"cuda{cuda}").is_dir()
    return has_libraries and all(_starts(layout.PREBUILT / "bin" / f"warpgrade-{name}") for name in NAMES)


def _named_build() -> Path | None:
    folder = os.environ.get("WARPGRADE_PREBUILT")
    return Path(folder).absolute() if folder else None


def provide_programs(*, afresh: bool = False) -> Programs:
    """Sets up whatever is missing. `afresh` repeats the compilers' trial."""
    compilers = provide_compilers(afresh=afresh)
    folder = _named_build() or (
        layout.PREBUILT if _prebuilt_serves(compilers.cuda) else building.local_build(compilers).provide()
    )
    return Programs(folder, compilers.nvcc, compilers.host)


def _portable_programs() -> Path:
    if layout.PREBUILT.is_dir():
        return layout.PREBUILT
    if problem := building.portable_problem():
        announce(
            f"{problem}\nThe tools for portable programs could not be installed, so this copy gets this "
            "machine's programs. Where they can't start, it will build its own."
        )
        return provide_programs().folder
    return building.portable_build().provide()


def copy_programs(destination: Path) -> None:
    """For a wheel, a handout or an autograder."""
    folder = _named_build() or _portable_programs()
    for file in (file for pattern in SHIPPED for file in folder.glob(pattern)):
        copy = destination / file.relative_to(folder)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, copy)
