"""`make bench [NAME=... [ARGS=...]]`: runs one benchmark, or those that need no GPU and no root."""

import os
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "grader"))

from warpgrade import cli
from warpgrade.errors import WarpgradeError
from warpgrade.layout import SOURCE
from warpgrade.setup import building, python_packages
from warpgrade.setup.compilers import provide_compilers

UNPRIVILEGED = ("confinement", "cpu_device", "data_files", "make_test", "model_cost")
# The files that can be executed. The others serve them.
SCRIPTS = {
    path.stem: path
    for path in sorted((SOURCE / "benchmarks").rglob("*"))
    if path.suffix in (".py", ".sh") and os.access(path, os.X_OK)
}


def command_for(name: str) -> list[str | Path]:
    if name == "confinement":
        build = building.local_build(provide_compilers(), tests=True)
        return [build.provide_with_tests(targets=["all", "bench_confinement"]) / "bin" / "bench_confinement"]
    if name not in SCRIPTS:
        raise WarpgradeError(f"there is no benchmark {name}. There are: confinement, {', '.join(SCRIPTS)}.")
    return [sys.executable, SCRIPTS[name]] if SCRIPTS[name].suffix == ".py" else [SCRIPTS[name]]


def main() -> int:
    python_packages.require(python_packages.RUNTIME)
    failed = False
    for name in sys.argv[1:2] or UNPRIVILEGED:
        command = command_for(name)
        print(f"\n== {name}", flush=True)
        failed |= subprocess.call([*command, *sys.argv[2:]], cwd=SOURCE) != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(cli.exit_status(main))
