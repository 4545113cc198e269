"""`make bench`: sets up, then runs the benchmarks that need neither a GPU nor root."""

import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "grader"))

from warpgrade import cli
from warpgrade.layout import SOURCE
from warpgrade.setup import programs, python_packages, system_packages
from warpgrade.setup.steps import run_step

SCRIPTS = ("cpu_device.py", "data_files.py", "make_test.py", "kernels/model_cost.py")


def main() -> int:
    python_packages.require(python_packages.RUNTIME)
    build = programs.build_with_tests().folder
    run_step([system_packages.provide(tests=True), "--build", build, "--target", "bench_confinement"])
    commands = [[str(build / "bin" / "bench_confinement")]]
    commands += [[sys.executable, f"benchmarks/{script}"] for script in SCRIPTS]
    failed = False
    for command in commands:
        print(f"\n== {Path(command[-1]).name}", flush=True)
        failed |= subprocess.call(command, cwd=SOURCE) != 0
    return int(failed)


if __name__ == "__main__":
    sys.exit(cli.exit_status(main))
