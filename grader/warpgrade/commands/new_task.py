"""`new-task`: adds a small task that already works, for the instructor to edit into theirs."""

import argparse
import re
import secrets

from warpgrade import assignment, layout
from warpgrade.authoring import stubs
from warpgrade.authoring.templates import render
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.grading import Grader
from warpgrade.setup.programs import provide_programs

# Up to the list's last name, so that comments and a trailing comma stay where they are.
TASK_LIST = re.compile(r"""(?m)^[ \t]*tasks\s*=\s*\[(?P<names>(?:(?:[\s,]|#.*\n)*["']\w+["'])*)""")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="names the task, its file and its function")


def with_task(settings: str, name: str) -> str:
    listed = TASK_LIST.search(settings)
    if listed is None:
        raise WarpgradeError(f"{assignment.FILE} needs a line that begins with: tasks = [")
    separator = ",\n  " if "\n" in listed["names"] else ", " if listed["names"] else ""
    return f'{settings[: listed.end()]}{separator}"{name}"{settings[listed.end() :]}'


def execute(arguments: argparse.Namespace) -> int:
    name: str = arguments.name
    if not assignment.TASK_NAME.fullmatch(name):
        raise WarpgradeError(
            f'"{name}" must also name a function: use letters, digits and "_", as in my_task.'
        )
    course = assignment.load(arguments.assignment)
    templates = {
        f"reference/{name}/task.toml": "task.toml",
        f"reference/{name}/hidden.toml": "hidden.toml",
        f"reference/{name}/oracle.cpp": "oracle.cpp",
        f"reference/{name}/{name}.cu": "solution.cu",
        f"student/{name}.cu": "stub.cu",
    }
    if name.casefold() in map(str.casefold, course.tasks):
        raise WarpgradeError(f'there is already a task "{name}".')
    if taken := next((path for path in templates if (course.root / path).exists()), None):
        raise WarpgradeError(f"{taken} is already there, and nothing was overwritten. Choose another name.")

    # All that can fail comes before the first file is written.
    values = {"name": name, "hidden_size": 1000 + secrets.randbelow(9000)}
    files = {path: render(f"task/{template}.j2", **values) for path, template in templates.items()}
    files[assignment.FILE] = with_task((course.root / assignment.FILE).read_text(encoding="utf-8-sig"), name)
    programs = provide_programs()
    for path, text in files.items():
        write_atomically(course.root / path, text)
    stubs.accept(Grader(assignment.load(course.root), programs), name)

    print(f"Added {name} to {assignment.FILE}. It computes z = a x + y until you edit these files:")
    print(*(f"  {layout.shown(course.root / path)}" for path in templates), sep="\n")
    print(f"Then prove it sound: {layout.program_name()} verify --task {name}")
    return 0
