"""The command line. Each command is a module in `commands`, with `add_arguments` and `execute`."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Callable, Sequence
from pathlib import Path

from warpgrade import __version__, layout
from warpgrade.errors import WarpgradeError
from warpgrade.escaping import escaped

COMMANDS = {
    "grade": "grade one submission",
    "profile": "show where a task's time goes, by line and by array",
    "run": "run a CUDA program on the CPU device, with the checks",
    "batch": "grade a class, from a folder or the download of an LMS",
    "gradescope": "build the autograder for Gradescope",
    "data": "write an input file of a chosen size",
    "init": "start a course folder",
    "new-task": "add a task that already works, to be edited",
    "verify": "prove the assignment sound",
    "handout": "write the students' copy",
    "doctor": "report on this machine: toolchain, GPU and protections",
}

FAULT = 2


def _choose_command(words: Sequence[str]) -> str:
    """Ends the program with the list of commands unless the first word is one."""
    if words and words[0] in COMMANDS:
        return words[0]
    parser = argparse.ArgumentParser(
        prog=layout.program_name(), description="Grades CUDA assignments, on a GPU or without one."
    )
    parser.add_argument("--version", action="version", version=f"warpgrade {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", dest="command", required=True)
    for name, summary in COMMANDS.items():
        commands.add_parser(name, help=summary)
    return str(parser.parse_args(words[:1] or ["--help"]).command)


def dispatch(words: Sequence[str]) -> int:
    name, rest = _choose_command(words), list(words[1:])
    module = importlib.import_module(f"warpgrade.commands.{name.replace('-', '_')}")
    summary = COMMANDS[name]
    parser = argparse.ArgumentParser(
        prog=f"{layout.program_name()} {name}", description=f"{summary[0].upper()}{summary[1:]}."
    )
    module.add_arguments(parser)
    parser.add_argument(
        "--assignment",
        type=Path,
        metavar="DIR",
        help="the folder with assignment.toml (default: the one you are in)",
    )
    if "--" in rest and parser.get_default("passed_on") is not None:
        dashes = rest.index("--")
        parser.set_defaults(passed_on=rest[dashes + 1 :])
        rest = rest[:dashes]
    if parser.get_default("other_words") is None:
        arguments = parser.parse_args(rest)
    else:
        arguments, other_words = parser.parse_known_args(rest)
        arguments.other_words = other_words
    status: int = module.execute(arguments)
    return status


def exit_status(action: Callable[[], int]) -> int:
    """The status that `action` returns or, after a message, that of its failure."""
    if isinstance(sys.stdout, io.TextIOWrapper):  # A student's "é" must not end a run in an ASCII locale.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = action()
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except (WarpgradeError, OSError) as error:
        print(escaped(f"warpgrade: {error}"), file=sys.stderr)
    except Exception:  # Python's own status would be 1, which blames the submission.
        sys.excepthook(*sys.exc_info())
    return FAULT


def main() -> int:
    return exit_status(lambda: dispatch(sys.argv[1:]))
