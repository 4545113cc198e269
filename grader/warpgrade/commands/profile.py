"""`profile`: shows where the model puts a task's time."""

import argparse
import json
import sys
from pathlib import Path
from typing import cast

from warpgrade import assignment, grading
from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.html.profile_page import write_profile_page
from warpgrade.profiles import Profile, exchange_for_earlier
from warpgrade.terminal.profile import print_profile
from warpgrade.terminal.text import console


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="DIR", help="the submission")
    add("--task", metavar="T", help="needed if several tasks are timed")
    add("--quick", action="store_true", help="run only a few blocks, and check nothing")
    add("--json", type=Path, metavar="FILE", help="write the profile as JSON")
    add("--html", type=Path, default=Path("profile.html"), metavar="FILE", help="(default: profile.html)")


def execute(arguments: argparse.Namespace) -> int:
    if not arguments.folder.is_dir():
        raise WarpgradeError(f"{arguments.folder} is not a folder. Name the folder with the tasks' files.")
    grader = grading.Grader(assignment.load(arguments.assignment))
    options = grading.Options(tasks=arguments.task and [arguments.task], device="cpu", quick=arguments.quick)
    with console(sys.stderr).status("running the timed size"):
        profile = cast(Profile, grader.ask("profile", options, **grader.files_of(arguments.folder)))
    if arguments.json:
        write_atomically(arguments.json, json.dumps(profile, indent=1, ensure_ascii=False) + "\n")
    earlier = exchange_for_earlier(profile, arguments.folder, grader.assignment.cache)
    print_profile(profile, earlier, arguments.folder)
    write_profile_page(profile, earlier, arguments.folder, arguments.html)
    print(f"\nThe same as a page: {arguments.html}")
    return 0
