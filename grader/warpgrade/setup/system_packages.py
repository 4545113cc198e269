"""What the C++ build needs: CMake and libraries, from the distribution (as root) or from conda-forge."""

import functools
import os
import re
import shutil
import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.setup import python_packages
from warpgrade.setup.steps import announce, run_step, version_of

OLDEST_CMAKE = (3, 22)
OLDEST_COMPILER = 11


class Package(NamedTuple):
    debian: str
    conda: str
    header: str = ""


CMAKE = Package("cmake", "cmake")
LIBRARIES = (
    Package("libfmt-dev", "fmt<12", "fmt/format.h"),
    Package("nlohmann-json3-dev", "nlohmann_json", "nlohmann/json.hpp"),
    Package("libeigen3-dev", "eigen=3.4", "eigen3/Eigen/Core"),
)
GOOGLE_TEST = Package("libgtest-dev", "gtest", "gtest/gtest.h")


def prefix(name: str) -> Path:
    """Each conda-forge package has a prefix of its own, so that one never removes or upgrades another."""
    return layout.workspace() / ".deps" / re.split(r"[<=]", name)[0]


@functools.cache
def _provide_rattler() -> None:
    python_packages.install(["py-rattler>=0.30,<0.31"])


def install_from_conda(package: str) -> None:
    _provide_rattler()
    announce(f"Installing into {layout.shown(prefix(package))}: {package}")
    script = Path(__file__).with_name("conda_install.py")
    run_step([python_packages.local_python(), script, prefix(package), package])


def library_prefixes() -> list[Path]:
    ours = [prefix(package.conda) for package in (*LIBRARIES, GOOGLE_TEST)]
    users = [Path(folder) for folder in os.environ.get("CMAKE_PREFIX_PATH", "").split(":") if folder]
    return [folder for folder in ours + users if folder.is_dir()]


def find_cmake() -> Path | None:
    candidates = (Path(shutil.which("cmake") or "cmake"), prefix(CMAKE.conda) / "bin" / "cmake")
    return next((cmake for cmake in candidates if version_of(cmake) >= OLDEST_CMAKE), None)


def _compiler() -> str:
    compiler = shutil.which(os.environ.get("CXX", "g++"))
    if compiler is None:
        raise WarpgradeError("there is no C++ compiler. Run:\n  sudo apt-get install g++ make")
    version = run_step([compiler, "-dumpversion"]).strip()
    if int(version.split(".")[0]) < OLDEST_COMPILER:
        raise WarpgradeError(
            f"{compiler} is version {version}, and warpgrade needs {OLDEST_COMPILER} or later. Run:\n"
            "  sudo apt-get install g++-12 && export CXX=g++-12"
        )
    return compiler


def _absent(packages: Sequence[Package]) -> list[Package]:
    probe = "".join(f"#if __has_include(<{p.header}>)\n<{p.header}>\n#endif\n" for p in packages if p.header)
    includes = [f"-I{folder}/include" for folder in library_prefixes()]
    command = [_compiler(), *includes, "-E", "-P", "-x", "c++", "-"]
    present = subprocess.run(command, input=probe, capture_output=True, text=True, check=True).stdout
    return [p for p in packages if not (f"<{p.header}>" in present if p.header else find_cmake())]


def can_use_apt() -> bool:
    return os.geteuid() == 0 and shutil.which("apt-get") is not None


def install_with_apt(names: Sequence[str]) -> None:
    announce(f"Installing with apt-get: {' '.join(names)}")
    apt = ["apt-get", "-o", "Acquire::Retries=0", "-o", "DPkg::Lock::Timeout=60"]
    run_step([*apt, "update"])
    run_step(
        [*apt, "install", "-y", "--no-install-recommends", *names], {"DEBIAN_FRONTEND": "noninteractive"}
    )


def provide(*, tests: bool) -> Path:
    """Installs what the build lacks, and returns CMake."""
    absent = _absent([CMAKE, *LIBRARIES, *([GOOGLE_TEST] if tests else [])])
    failure = ""
    if absent and can_use_apt():
        try:
            install_with_apt([package.debian for package in absent])
        except WarpgradeError as error:
            failure = f"{error}\n"
        absent = _absent(absent)
    try:
        for package in absent:
            install_from_conda(package.conda)
    except WarpgradeError as error:
        failure = failure or f"{error}\n"
    absent = _absent(absent)
    cmake = find_cmake()
    if cmake is None or absent:
        cure = f"sudo apt-get install {' '.join(package.debian for package in absent)}"
        raise WarpgradeError(f"{failure}Packages are missing and could not be installed. Run:\n  {cure}")
    return cmake
