"""The formatters and linters, at pinned versions, and the files that each one reads."""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from warpgrade.errors import WarpgradeError
from warpgrade.layout import PACKAGE, SOURCE
from warpgrade.machine import usable_cores
from warpgrade.setup import conda
from warpgrade.setup.steps import version_of

# Another version formats and warns differently, so none will do in their place.
VERSIONS = {"ruff": "0.17.8", "mypy": "2.5.0", "clang-format": "14.0.6", "clang-tidy": "22.1.8"}
ACTIONLINT = conda.Environment("actionlint", ("actionlint=1.7",))
TYPE_STUBS = ["types-PyYAML", "tomli"]

CODE_FOLDERS = ("grader", "reference", "student", "examples", "tests", "benchmarks")
CPP_SUFFIXES = {".cpp", ".hpp", ".h", ".cu", ".cuh"}
# Tests and docs name the lines of these files, and some are malformed on purpose.
AS_SUBMITTED = {"submissions", "grades", "samples", ".warpgrade"}


def find(name: str) -> str | None:
    if name == ACTIONLINT.name:
        try:
            return str(ACTIONLINT.provide() / "bin" / name)
        except WarpgradeError:
            return None
    for folder in (str(Path(sys.executable).parent), None):
        program = shutil.which(name, path=folder)
        if program and ".".join(map(str, version_of(Path(program)))) == VERSIONS[name]:
            return program
    return None


def cpp_files() -> list[Path]:
    files = (path.relative_to(SOURCE) for top in CODE_FOLDERS for path in (SOURCE / top).rglob("*"))
    return sorted(f for f in files if f.suffix in CPP_SUFFIXES and AS_SUBMITTED.isdisjoint(f.parts))


def succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=SOURCE, check=False).returncode == 0


def ruff(program: str, _build: Path) -> bool:
    return succeeds(program, "check") & succeeds(program, "format", "--check")


def mypy(program: str, _build: Path) -> bool:
    return succeeds(program)


def clang_format(program: str, _build: Path) -> bool:
    return succeeds(program, "--dry-run", "--Werror", *cpp_files())


def actionlint(program: str, _build: Path) -> bool:
    return succeeds(program, *SOURCE.glob(".github/workflows/*.yml"), *PACKAGE.rglob("workflows/*.yml"))


def _built_elsewhere() -> list[Path]:
    """Oracles, which the judge compiles, and benchmarks. One of those needs OpenCL, which is optional."""
    files = [
        file for file in cpp_files() if file.suffix == ".cpp" and file.parts[0] not in ("grader", "tests")
    ]
    return [file for file in files if "opencl" not in file.name or Path("/usr/include/CL").is_dir()]


def clang_tidy(program: str, build: Path) -> bool:
    """Reads the build's unity files, since most of the time goes to parsing the same headers."""
    common = [program, "--quiet", f"--config-file={SOURCE / '.clang-tidy'}", "--extra-arg=-w"]
    built = sorted({entry["file"] for entry in json.loads((build / "compile_commands.json").read_text())})
    # These repeat another target's sources, with other headers or a narrower instruction set.
    repeats = re.compile(r"/warpgrade_(avx2|cudart12|harness12)\.dir/")
    commands = [[*common, "-p", str(build), file] for file in built if not repeats.search(file)]
    for file in _built_elsewhere():
        if str(SOURCE / file) not in built:
            commands.append([*common, str(file), "--", "-std=c++20", "-Igrader/judge/include"])

    def lint(command: list[str]) -> bool:
        result = subprocess.run(command, cwd=SOURCE, capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout + result.stderr, flush=True)
        return result.returncode == 0

    with ThreadPoolExecutor(usable_cores()) as pool:
        return all(list(pool.map(lint, commands)))


LINTERS: dict[str, Callable[[str, Path], bool]] = {
    "ruff": ruff,
    "mypy": mypy,
    "clang-format": clang_format,
    "clang-tidy": clang_tidy,
    "actionlint": actionlint,
}


def format_in_place(ruff_program: str, clang_format_program: str) -> bool:
    return (
        succeeds(clang_format_program, "-i", *cpp_files())
        & succeeds(ruff_program, "check", "--fix-only")
        & succeeds(ruff_program, "format")
    )
