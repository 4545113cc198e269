"""`init`: starts a course folder."""

import argparse
import shlex
import shutil
from pathlib import Path

from warpgrade import assignment, course_files, layout, sharing
from warpgrade.authoring import hidden_sizes
from warpgrade.authoring.templates import render
from warpgrade.files import require_empty


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="a new or empty folder")
    parser.add_argument("--empty", action="store_true", help="start with no task, not the shipped assignment")


def execute(arguments: argparse.Namespace) -> int:
    root: Path = arguments.folder
    require_empty(root)
    root.mkdir(parents=True, exist_ok=True)
    if (group := sharing.staff_group(root)) is not None:
        sharing.give_to(group, root)
        sharing.write_for_group()
    files = {
        "Makefile": render("course/Makefile.j2", command=shlex.join(layout.own_command())),
        "README.md": render("course/README.md.j2"),
        ".gitignore": render("gitignore"),
    }
    for folder in ("student", "reference", "data"):
        (root / folder).mkdir(parents=True)
    if arguments.empty:
        files[assignment.FILE] = render("course/assignment.toml.j2")
    else:
        course_files.copy_assignment(
            assignment.load(arguments.assignment or layout.SOURCE), root, private=True
        )
    if not (arguments.empty or arguments.assignment):
        hidden_sizes.redraw(assignment.load(root))
    for name, text in files.items():
        (root / name).write_text(text, encoding="utf-8")
    shutil.copytree(layout.SOURCE / "docs", root / "docs")
    assignment.write_new_secret(root)

    print(f"Started a course in {root}, with a fresh secret in {assignment.SECRET_FILE}. Keep it private.")
    if not (arguments.empty or arguments.assignment):
        print("The hidden cases have new sizes, but the solutions are public: they come with warpgrade.")
        print("For graded work, change the tasks or write your own.")
    command = "warpgrade" if layout.INSTALLED else layout.SOURCE / "run_grader.py"
    print(
        f"Next: cd {shlex.quote(str(root))} && {command} {'new-task NAME' if arguments.empty else 'verify'}"
    )
    return 0
