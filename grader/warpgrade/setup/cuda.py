"""Chooses the CUDA compiler, and installs NVIDIA's smallest one where there is none."""

import os
import re
import shutil
from collections.abc import Iterator
from pathlib import Path

from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import locked
from warpgrade.setup import system_packages
from warpgrade.setup.steps import run_step

OLDEST_MAJOR = 12
# Not 13, which needs a much newer driver.
PACKAGE = "cuda-nvcc-impl=12.9"


def major_version(nvcc: Path) -> int:
    """0 for a program that is no working nvcc."""
    try:
        release = re.search(r"release (\d+)\.", run_step([nvcc, "--version"]))
    except WarpgradeError:
        return 0
    return int(release[1]) if release else 0


def _own_nvcc() -> Path:
    return system_packages.prefix(PACKAGE) / "bin" / "nvcc"


def _candidates() -> Iterator[Path]:
    if on_path := shutil.which("nvcc"):
        yield Path(on_path).absolute()
    for toolkit in (os.environ.get("CUDA_HOME"), "/usr/local/cuda", "/opt/cuda"):
        if toolkit:
            yield Path(toolkit) / "bin" / "nvcc"
    yield _own_nvcc()


def _usable() -> Path | None:
    return next((nvcc for nvcc in _candidates() if major_version(nvcc) >= OLDEST_MAJOR), None)


def provide_nvcc() -> Path:
    if chosen := os.environ.get("WARPGRADE_NVCC"):
        nvcc = Path(shutil.which(chosen) or chosen).absolute()
        if major_version(nvcc) < OLDEST_MAJOR:
            raise WarpgradeError(
                f"WARPGRADE_NVCC is {chosen}, which is no nvcc of CUDA {OLDEST_MAJOR} or later."
            )
        return nvcc
    if installed := _usable():
        return installed
    try:
        with locked(layout.workspace() / ".deps" / "cuda.lock"):
            if not _usable():
                system_packages.install_from_conda(PACKAGE)
    except WarpgradeError as error:
        raise WarpgradeError(
            f"{error}\nThere is no nvcc of CUDA {OLDEST_MAJOR} or later, and it could not be installed. Set "
            "WARPGRADE_NVCC to one or, with a network connection, run:\n"
            f"  {layout.program_name()} doctor"
        ) from error
    return _own_nvcc()
