"""`batch`: grades a class."""

import argparse
import math
import shlex
from contextlib import nullcontext
from pathlib import Path

from warpgrade import assignment
from warpgrade.batch.run import Batch
from warpgrade.batch.settings import BatchSettings
from warpgrade.batch.slurm import Cluster
from warpgrade.batch.store import Store
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader


def count(text: str) -> int:
    if not (text.isdecimal() and int(text) > 0):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def points(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")
    return float(text)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a folder of submissions, or the zip from an LMS")
    add(
        "--out", type=Path, metavar="DIR", required=True, help="for grades and reports; a rerun resumes there"
    )
    add("--jobs", type=count, metavar="N", help="graded at once (default: one a core; with Slurm, 32)")
    add("--device", choices=("auto", "gpu", "cpu"), default="auto", help="auto uses GPUs if there are any")
    add("--sheet", type=Path, metavar="FILE", help="Canvas's gradebook or Moodle's worksheet, to fill in")
    add("--column", metavar="TITLE", help="the sheet's column for this assignment, where it has several")
    add("--worth", type=points, metavar="POINTS", help="what a full score is worth in the sheet")
    add("--regrade", action="store_true", help="grade everyone again, trusting no earlier build or result")
    add("--dry-run", action="store_true", help="list whose final score would move, and change nothing")
    add("--keep-higher", action="store_true", help="where the same work now scores less, keep what it had")
    add("--release", action="store_true", help="from now on, write final feedback and the archive to upload")
    add("--slurm", action="store_true", help="grade on a cluster, as Slurm job arrays")
    add(
        "--sbatch",
        type=shlex.split,
        metavar="OPTIONS",
        default="",
        help='as in --sbatch="--partition=gpu --gres=gpu:a100:1"',
    )


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.source.exists():
        raise WarpgradeError(f"there is no {arguments.source}.")
    if arguments.sbatch and not arguments.slurm:
        raise WarpgradeError("--sbatch needs --slurm.")
    course = assignment.load(arguments.assignment)
    course.require_solutions("Grading a class")
    grader = Grader(course)
    settings = BatchSettings(
        source=arguments.source,
        out=arguments.out,
        device=arguments.device,
        jobs=arguments.jobs,
        slurm=arguments.sbatch if arguments.slurm else None,
        sheet=arguments.sheet,
        column=arguments.column,
        worth=arguments.worth,
        regrade=arguments.regrade,
        dry_run=arguments.dry_run,
        keep_higher=arguments.keep_higher,
        release=arguments.release,
    )
    store = Store(arguments.out)
    with store.claimed(arguments.source, course.root):
        Cluster(store.root / "slurm").wait_for_earlier_jobs()
        with store.dry_run_copy() if settings.dry_run else nullcontext(store) as used:
            return Batch(grader, used, settings).run()
