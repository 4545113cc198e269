"""`handout`: writes the students' copy."""

import argparse
import shutil
import tempfile
from pathlib import Path

from warpgrade import assignment
from warpgrade.authoring import handout
from warpgrade.files import require_empty
from warpgrade.grading import Grader


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, metavar="DIR", required=True, help="a new or empty folder")


def execute(arguments: argparse.Namespace) -> int:
    require_empty(arguments.out)
    grader = Grader(assignment.load(arguments.assignment))
    # Staged elsewhere, so that a refusal leaves nothing that could be published by mistake.
    with tempfile.TemporaryDirectory(prefix="warpgrade-") as scratch:
        staged = Path(scratch) / "handout"
        staged.mkdir()
        handout.write(grader, staged)
        handout.record_figures(grader, staged)
        shutil.copytree(staged, arguments.out, dirs_exist_ok=True)
    print(f"Wrote the students' copy to {arguments.out}. It holds no solution, hidden case or secret.")
    return 0
