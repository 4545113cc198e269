"""The tools that set-up can install from conda-forge, with no conda and no root."""

import os
import platform
from pathlib import Path
from typing import NamedTuple

from warpgrade import layout
from warpgrade.files import locked
from warpgrade.setup import python_packages
from warpgrade.setup.steps import announce, run_step

_PLATFORM = "linux-64" if platform.machine() == "x86_64" else f"linux-{platform.machine()}"


def tools_folder() -> Path:
    """All of a user's handouts share it. Root's is public, as root compiles under another user's name."""
    return Path("/var/cache/warpgrade") if os.geteuid() == 0 else layout.user_cache().with_name("tools")


class Environment(NamedTuple):
    name: str
    packages: tuple[str, ...]

    @property
    def prefix(self) -> Path:
        return tools_folder() / self.name

    @property
    def _receipt(self) -> Path:
        return self.prefix / "installed.txt"

    def is_installed(self) -> bool:
        return os.path.exists(self._receipt) and self._receipt.read_text().split() == list(self.packages)

    def provide(self) -> Path:
        if self.is_installed():
            return self.prefix
        python = python_packages.interpreter_with({"rattler": "py-rattler>=0.30,<0.31"})
        run_step(["mkdir", "-p", self.prefix])
        with locked(self.prefix.with_name(f"{self.name}.lock")):
            if not self.is_installed():
                announce(f"Installing into {self.prefix}: {' '.join(self.packages)}")
                run_step([python, Path(__file__).with_name("conda_install.py"), self.prefix, *self.packages])
                self._receipt.write_text("\n".join(self.packages))
        return self.prefix


# The last CUDA that every driver since 525 runs.
NVCC = Environment("nvcc", ("cuda-nvcc-impl=12.9",))
# Every nvcc since 12.0 accepts g++ 12. It has the headers of glibc 2.28, so the machine's own can't break
# nvcc, and what it builds runs on any later system.
HOST_COMPILER = Environment("g++", ("gxx=12", "binutils", f"sysroot_{_PLATFORM}=2.28"))
BUILD_TOOLS = Environment(
    "build-tools", ("cmake", "ninja", "fmt=12", "nlohmann_json", "eigen=3.4", "libmd", "libseccomp", "gtest")
)
# Structures keep their layout within a major version, so these serve every nvcc of 12 and 13.
# The headers are the same for every processor.
CUDA_HEADERS = {
    major: Environment(
        f"cuda{major}-headers", (f"cuda-cudart-dev_linux-64={release}", f"cuda-crt-dev_linux-64={release}")
    )
    for major, release in ((12, "12.9"), (13, "13.0"))
}
