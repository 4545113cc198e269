"""Chooses an nvcc and a host compiler that work together, and installs what is missing from such a pair."""

import contextlib
import functools
import itertools
import json
import os
import re
import shutil
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from warpgrade import layout
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.setup import conda
from warpgrade.setup.steps import announce, run_step

OLDEST_CUDA = 12
OLDEST_GCC, NEWEST_GCC = 11, 15
TRIAL = Path(__file__).with_name("trial.cu")
GPU_DRIVER = Path("/proc/driver/nvidia/version")
GPU_DRIVER_OF_WSL = Path("/usr/lib/wsl/lib/libcuda.so.1")
LINES_OF_A_FAILURE = 3


class Compilers(NamedTuple):
    nvcc: Path
    host: Path
    cuda: int  # The major version.


class Trial(NamedTuple):
    failure: str = ""
    gpu_problem: str = ""  # Such a pair still grades on the CPU device.


def _programs(variable: str, names: Iterable[str | Path | None]) -> list[Path]:
    """Those of `names` that exist, unless the variable names the one to use."""
    if chosen := os.environ.get(variable):
        return [Path(shutil.which(chosen) or chosen).absolute()]
    found = [Path(path).absolute() for name in names if name and (path := shutil.which(name))]
    return list({path.resolve(): path for path in reversed(found)}.values())[::-1]


def _installed(environment: conda.Environment, program: str) -> Path | None:
    return environment.prefix / "bin" / program if environment.is_installed() else None


def _nvccs() -> list[Path]:
    toolkits = filter(None, (os.environ.get("CUDA_HOME"), "/usr/local/cuda", "/opt/cuda"))
    names = ["nvcc", *(f"{toolkit}/bin/nvcc" for toolkit in toolkits), _installed(conda.NVCC, "nvcc")]
    return _programs("WARPGRADE_NVCC", names)


def _hosts() -> list[Path]:
    versions = (f"g++-{version}" for version in range(NEWEST_GCC, OLDEST_GCC - 1, -1))
    own = _installed(conda.HOST_COMPILER, "g++")
    names = [os.environ.get("NVCC_CCBIN"), "g++", "/usr/bin/g++", *versions, os.environ.get("CXX"), own]
    # A compiler cache's link would only fill the compiler's scratch folder.
    return [path for path in _programs("WARPGRADE_CXX", names) if path.resolve().name != "ccache"]


def _cuda_version(nvcc: Path) -> int:
    """0 for a program that is no working nvcc."""
    try:
        release = re.search(r"release (\d+)\.", run_step([nvcc, "--version"]))
    except WarpgradeError:
        return 0
    return int(release[1]) if release else 0


def _try(pair: Compilers) -> Trial:
    # Some systems let nothing in the temporary folder run.
    with tempfile.TemporaryDirectory(dir=_writable_cache()) as scratch:
        program = Path(scratch) / "trial"
        # Submissions are compiled with no more of the user's environment than this.
        bare = ["env", "-i", f"HOME={scratch}", f"TMPDIR={scratch}", f"PATH={pair.host.parent}:{os.defpath}"]
        bare.append(f"LD_LIBRARY_PATH={os.environ.get('LD_LIBRARY_PATH', '')}")
        try:
            run_step([*bare, pair.nvcc, "-std=c++17", "-ccbin", pair.host, TRIAL, "-o", program])
            return Trial(gpu_problem=run_step([program]).strip())
        except WarpgradeError as error:
            lines = str(error).splitlines()
            causes = [line for line in lines[1:] if re.search("error|fatal", line)] or lines
            return Trial(failure="\n    ".join(line.strip() for line in causes[:LINES_OF_A_FAILURE]))


def _writable_cache() -> Path | None:
    with contextlib.suppress(OSError):
        layout.user_cache().mkdir(parents=True, exist_ok=True)
    return layout.user_cache() if os.access(layout.user_cache(), os.W_OK) else None


class _Search:
    def __init__(self) -> None:
        self.trials: dict[Compilers, Trial] = {}
        self.failed_installs: list[str] = []
        self._version = functools.cache(_cuda_version)

    def usable_nvccs(self) -> list[Path]:
        return [nvcc for nvcc in _nvccs() if self._version(nvcc) >= OLDEST_CUDA]

    def sound_pair(self) -> Compilers | None:
        for nvcc, host in itertools.product(self.usable_nvccs(), _hosts()):
            pair = Compilers(nvcc, host, self._version(nvcc))
            if pair not in self.trials and nvcc not in self.unfit_for_gpu():
                self.trials[pair] = _try(pair)
                if self.trials[pair] == Trial():
                    return pair
        return None

    def unfit_for_gpu(self) -> dict[Path, Compilers]:
        return {pair.nvcc: pair for pair, trial in self.trials.items() if trial.gpu_problem}

    def run(self) -> Compilers:
        if (chosen := os.environ.get("WARPGRADE_NVCC")) and not self.usable_nvccs():
            raise WarpgradeError(
                f"WARPGRADE_NVCC is {chosen}, which is no nvcc of CUDA {OLDEST_CUDA} or later."
            )
        spares = {"WARPGRADE_CXX": conda.HOST_COMPILER, "WARPGRADE_NVCC": conda.NVCC}
        installable = [spare for variable, spare in spares.items() if not os.environ.get(variable)]
        while not (pair := self.sound_pair()):
            # Another host compiler can't mend an nvcc that is absent, or too new for the driver.
            lacks_nvcc = set(self.usable_nvccs()) <= self.unfit_for_gpu().keys()
            helpful = [spare for spare in installable if spare == conda.NVCC or not lacks_nvcc]
            if not helpful:
                return self._last_resort()
            installable.remove(helpful[0])
            try:
                helpful[0].provide()
            except (WarpgradeError, OSError) as error:
                self.failed_installs.append(str(error))
        return pair

    def _last_resort(self) -> Compilers:
        doctor = f"{layout.program_name()} doctor"
        if unfit := self.unfit_for_gpu().values():
            pair = min(unfit, key=lambda pair: pair.cuda)
            announce(f"{self.trials[pair].gpu_problem} Kernels will run on the CPU device.")
            if self.failed_installs:
                announce(f"An older nvcc could not be installed. With a network connection, run: {doctor}")
            return pair
        failures = [
            f"  {pair.nvcc} with {pair.host}:\n    {trial.failure}" for pair, trial in self.trials.items()
        ]
        if chosen := [name for name in ("WARPGRADE_NVCC", "WARPGRADE_CXX") if os.environ.get(name)]:
            cure = f"Unset {' and '.join(chosen)}, so that set-up can choose or install another pair."
        else:
            cure = (
                f"Name a pair with WARPGRADE_NVCC and WARPGRADE_CXX. Or delete {conda.tools_folder()} and, "
                f"with a network connection, run:\n  {doctor}"
            )
        problem = f"no nvcc of CUDA {OLDEST_CUDA} or later was found that works with a host compiler here."
        raise WarpgradeError("\n".join([problem, *failures, *self.failed_installs, cure]))


def _record() -> Path:
    """Named after all that bears on the choice, so that an upgrade or another node makes it anew."""
    programs = [
        (path, path.stat()) for path in (*_nvccs(), *_hosts(), GPU_DRIVER_OF_WSL) if os.path.exists(path)
    ]
    facts = [f"{path} {stat.st_size} {int(stat.st_mtime)}" for path, stat in programs]
    facts += [os.confstr("CS_GNU_LIBC_VERSION") or "", GPU_DRIVER.read_text() if GPU_DRIVER.exists() else ""]
    return layout.user_cache() / "compilers" / f"{zlib.crc32(repr(facts).encode()):08x}.json"


def provide_compilers(*, afresh: bool = False) -> Compilers:
    """Starts no process once a pair has passed its trial on this machine, unless `afresh`."""
    if not afresh:
        with contextlib.suppress(OSError, ValueError):
            nvcc, host, cuda = json.loads(_record().read_text())
            return Compilers(Path(nvcc), Path(host), cuda)
    with contextlib.suppress(OSError):
        _record().unlink()
    pair = _Search().run()
    with contextlib.suppress(OSError):  # Without a home folder, each command repeats the trial.
        write_atomically(_record(), json.dumps(pair, default=str))
    return pair
