"""`gradescope`: builds the autograder. Its two scripts call the other two modes."""

import argparse
from pathlib import Path

from warpgrade import assignment
from warpgrade.errors import WarpgradeError
from warpgrade.gradescope import autograder, container
from warpgrade.gradescope.package import write_zip
from warpgrade.grading import Grader
from warpgrade.late import read_policy
from warpgrade.scores import points


def add_arguments(parser: argparse.ArgumentParser) -> None:
    mode = parser.add_mutually_exclusive_group(required=True)
    mode.add_argument("--out", type=Path, metavar="FILE.zip", help="write the zip to upload")
    mode.add_argument("--check", action="store_true", help="for setup.sh: the references must get full marks")
    mode.add_argument("--run", type=Path, metavar="DIR", help="for run_autograder: grade DIR/submission")
    parser.add_argument("--seconds", type=float, default=480, metavar="S", help="the deadline of --run")
    parser.add_argument(
        "--hidden",
        choices=("after_published", "after_due_date", "hidden"),
        default="after_published",
        help="when students see their points for hidden cases (default: %(default)s)",
    )


def execute(arguments: argparse.Namespace) -> int:
    course = assignment.load(arguments.assignment)
    course.require_solutions("The autograder")
    grader = Grader(course)
    if arguments.run:
        autograder.run(grader, arguments.run, arguments.seconds)
    elif arguments.check:
        autograder.check_image(grader)
    else:
        # A mistake in the assignment is cheaper to hear of here than from Gradescope's build log.
        outline = grader.outline()
        read_policy(course)
        if refusals := container.refusals(grader, outline):
            raise WarpgradeError("\n  ".join(["Gradescope could not grade this assignment:", *refusals]))
        write_zip(course, arguments.out, arguments.hidden)
        print(
            f"Upload {arguments.out} as it is, and set Autograder Points to {points(outline['max_score'])}."
        )
        print("It holds the solutions, the hidden cases and the secret: keep it from students.")
        if outline["runtime_source"] == "gpu":
            print("Gradescope has no GPU, so runtime there is modelled, whatever the assignment says.")
        if on_gpu := [task["name"] for task in outline["tasks"] if task["timed_on_gpu_alone"]]:
            print(
                f"The runtime points of {', '.join(on_gpu)} will not be graded: their timed size needs a GPU."
            )
    return 0
