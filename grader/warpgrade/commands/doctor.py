"""`doctor`: sets this machine up, and reports on it."""

import argparse
import os
import platform
import tempfile

from warpgrade import __version__, assignment, grading, layout
from warpgrade.errors import WarpgradeError
from warpgrade.machine import usable_cores
from warpgrade.protection import Protections, protect
from warpgrade.report import Machine
from warpgrade.scores import points
from warpgrade.setup.compilers import TRIAL
from warpgrade.setup.programs import Programs, provide_programs
from warpgrade.setup.steps import run_step


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Installs and builds what is missing first. Exits with 2 if nothing could be graded here."


def _gpus(machine: Machine) -> list[str]:
    cards = [f"{gpu['name']}, sm_{gpu['architecture']}, {gpu['memory_mib']:,} MiB" for gpu in machine["gpus"]]
    return cards or [
        f"none ({machine['gpu_problem']})",
        "Kernels run on the CPU device, and times are modelled.",
    ]


def _protections(found: Protections, toolchain_problem: str) -> list[str]:
    refusal = found["refusal"] or (toolchain_problem and "the toolchain does not work.")
    return [
        f"Landlock: {'version ' + str(found['landlock']) if found['landlock'] else 'no'}",
        *([] if found["landlock"] else [f"private view: {'yes' if found['file_view'] else 'no'}"]),
        f"seccomp: {'yes' if found['seccomp'] else 'no'}",
        f"separate user: {'yes' if found['separate_user'] else 'no'}",
        f"Not enough to grade a class: {refusal}" if refusal else "Enough to grade a class.",
    ]


def _trial_problem(programs: Programs) -> str:
    """Set-up has tried the compilers alone. This takes their trial the way of a submission."""
    with tempfile.TemporaryDirectory(prefix="warpgrade-") as cache:
        try:
            files = ("--cache", cache, "--findings", os.devnull, TRIAL)
            run_step([programs.runner, "--nvcc", programs.nvcc, *files], programs.environment)
        except WarpgradeError as error:
            return (
                f"The trial kernel does not run on the CPU device: {error}\n"
                "Name another pair of compilers with WARPGRADE_NVCC and WARPGRADE_CXX."
            )
    return ""


def execute(arguments: argparse.Namespace) -> int:
    programs = provide_programs(afresh=True)
    folder = arguments.assignment or assignment.nearest_folder()
    course = assignment.load(folder) if folder else None
    machine = grading.machine(programs, course.cache if course else layout.user_cache() / "grades")
    problem = machine["toolchain_problem"] or _trial_problem(programs)
    rows = {
        "warpgrade": [f"{__version__}, programs in {programs.folder / 'bin'}"],
        "Machine": [
            f"Linux {platform.release()}, {usable_cores()} cores, Python {platform.python_version()}"
        ],
        "Toolchain": [
            f"{machine['toolchain']}, {programs.nvcc} with {programs.host_compiler}",
            *(problem or "The trial kernel compiles and runs.").splitlines(),
        ],
        "GPU": _gpus(machine),
        "Protections": _protections(protect(programs), problem),
    }
    for label, lines in rows.items():
        print(f"{label:13}" + f"\n{'':13}".join(lines))
    if course:
        outline = grading.Grader(course, programs).outline()
        size = f"{len(outline['tasks'])} tasks, {points(outline['max_score'])} points"
        print(f"Assignment   {outline['title']}: {size}")
    return 2 if problem else 0
