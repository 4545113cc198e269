"""`doctor`: sets this machine up, and reports on it."""

import argparse
import platform

from warpgrade import __version__, assignment, grading, layout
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


def _protections(machine: Machine) -> list[str]:
    def word(value: object) -> str:
        return ("yes" if value else "no") if isinstance(value, bool) else str(value)

    return [
        f"{key.replace('_', ' ')}: {word(value)}"
        for key, value in machine["protection"].items()
        if value != ""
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
        "Protections": _protections(machine),
    }
    for label, lines in rows.items():
        print(f"{label:13}" + f"\n{'':13}".join(lines))
    if course:
        outline = grading.Grader(course, programs).outline()
        print(
            f"Assignment   {outline['title']}: {len(outline['tasks'])} tasks, {outline['max_score']:g} points"
        )
    return 2 if machine["toolchain_problem"] else 0
