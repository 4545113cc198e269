"""`verify`: proves an assignment sound before it is released."""

import argparse

from warpgrade import assignment, late
from warpgrade.authoring import stubs
from warpgrade.authoring.soundness import Proofs
from warpgrade.batch.marks import read_hand_tasks
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader
from warpgrade.scores import points


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--task", action="append", metavar="T", help="verify only this task (may be repeated)")
    add("--seeds", type=int, default=10, metavar="N", help="how many seeds to try (default: 10)")
    add("--accept-stubs", action="store_true", help="first record the files in student/ as the stubs")
    parser.epilog = "Exits with 1 if the assignment is unsound, and with 2 if its files can't be read."


def execute(arguments: argparse.Namespace) -> int:
    if arguments.seeds < 1:
        raise WarpgradeError("--seeds must be at least 1.")
    grader = Grader(assignment.load(arguments.assignment))
    outline = grader.outline(arguments.task)
    late.read_policy(grader.assignment)
    read_hand_tasks(grader.assignment)
    grader.assignment.require_solutions("verify")
    tasks = list(dict.fromkeys(arguments.task or grader.assignment.tasks))
    if arguments.accept_stubs:
        for task in tasks:
            stubs.accept(grader, task)
        grader = Grader(assignment.load(grader.assignment.root), grader.programs)

    print(f"{outline['title']}, {points(outline['max_score'])} points: {', '.join(tasks)}", flush=True)
    sound = True
    for proof, claim in Proofs(grader, tasks, arguments.seeds).in_order().items():
        problems = list(proof())
        print(f"{'FAILED' if problems else 'ok':8}{claim()}", *problems, sep=f"\n{'':10}", flush=True)
        sound = sound and not problems
    print("The assignment is sound." if sound else "The assignment is not ready.")
    return 0 if sound else 1
