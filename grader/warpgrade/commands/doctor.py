"""`doctor`: sets this machine up, and reports on it."""

import argparse
import platform

from warpgrade import __version__, assignment, grading, layout
from warpgrade.protection import Protections, protect
from warpgrade.report import Machine
from warpgrade.setup.programs import provide_programs, usable_cores


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "Installs and builds what is missing first. Exits with 2 if nothing could be graded here."


def _gpus(machine: Machine) -> list[str]:
    cards = [f"{gpu['name']}, sm_{gpu['architecture']}, {gpu['memory_mib']:,} MiB" for gpu in machine["gpus"]]
    return cards or [
        f"none ({machine['gpu_problem']})",
        "Kernels run on the CPU device, and times are modelled.",
    ]


def _protections(found: Protections) -> list[str]:
    return [
        f"Landlock: {'version ' + str(found['landlock']) if found['landlock'] else 'no'}",
        f"seccomp: {'yes' if found['seccomp'] else 'no'}",
        f"separate user: {'yes' if found['separate_user'] else 'no'}",
        f"Not enough to grade a class: {found['refusal']}"
        if found["refusal"]
        else "Enough to grade a class.",
    ]


def execute(arguments: argparse.Namespace) -> int:
    programs = provide_programs()
    folder = arguments.assignment or assignment.nearest_folder()
    course = assignment.load(folder) if folder else None
    machine = grading.machine(programs, course.cache if course else layout.user_cache() / "grades")
    rows = {
        "warpgrade": [f"{__version__}, programs in {programs.folder / 'bin'}"],
        "Machine": [
            f"Linux {platform.release()}, {usable_cores()} cores, Python {platform.python_version()}"
        ],
        "Toolchain": [machine["toolchain_problem"] or machine["toolchain"], str(programs.nvcc)],
        "GPU": _gpus(machine),
        "Protections": _protections(protect(programs)),
    }
    for label, lines in rows.items():
        print(f"{label:13}" + f"\n{'':13}".join(lines))
    if course:
        outline = grading.Grader(course, programs).outline()
        print(
            f"Assignment   {outline['title']}: {len(outline['tasks'])} tasks, {outline['max_score']:g} points"
        )
    return 2 if machine["toolchain_problem"] else 0
