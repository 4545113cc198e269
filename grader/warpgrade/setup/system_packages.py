"""What the system has for a build of the C++ programs. Root installs the rest with apt."""

import contextlib
import os
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path

from warpgrade.errors import WarpgradeError
from warpgrade.setup.steps import announce, run_step, version_of

OLDEST_CMAKE = (3, 22)
# Debian's packages, by a header of each.
LIBRARIES = {
    "fmt/format.h": "libfmt-dev",
    "nlohmann/json.hpp": "nlohmann-json3-dev",
    "eigen3/Eigen/Core": "libeigen3-dev",
    "sha2.h": "libmd-dev",
    "seccomp.h": "libseccomp-dev",
}
GOOGLE_TEST = {"gtest/gtest.h": "libgtest-dev"}


def _absent(compiler: Path, *, tests: bool) -> list[str]:
    libraries = LIBRARIES | (GOOGLE_TEST if tests else {})
    probe = "".join(
        f'#if !__has_include(<{header}>)\n"{name}"\n#endif\n' for header, name in libraries.items()
    )
    prefixes = filter(None, os.environ.get("CMAKE_PREFIX_PATH", "").split(":"))
    command = [str(compiler), *(f"-I{prefix}/include" for prefix in prefixes), "-E", "-P", "-x", "c++", "-"]
    names = subprocess.run(command, input=probe, capture_output=True, text=True, check=True).stdout
    return names.replace('"', "").split() + ["cmake"] * (version_of(Path("cmake")) < OLDEST_CMAKE)


def can_use_apt() -> bool:
    return os.geteuid() == 0 and shutil.which("apt-get") is not None


def install_with_apt(names: Sequence[str]) -> None:
    announce(f"Installing with apt-get: {' '.join(names)}")
    apt = ["apt-get", "-o", "Acquire::Retries=0", "-o", "DPkg::Lock::Timeout=60"]
    run_step([*apt, "update"])
    run_step(
        [*apt, "install", "-y", "--no-install-recommends", *names], {"DEBIAN_FRONTEND": "noninteractive"}
    )


def missing(compiler: Path, *, tests: bool) -> list[str]:
    """The packages that a build with this compiler still lacks, after apt has had its turn."""
    absent = _absent(compiler, tests=tests)
    if absent and can_use_apt() and compiler.resolve().is_relative_to("/usr"):
        with contextlib.suppress(WarpgradeError):
            install_with_apt(absent)
        return _absent(compiler, tests=tests)
    return absent
