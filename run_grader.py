#!/usr/bin/env python3
"""Runs warpgrade from this folder, after setting up what it needs. See `./run_grader.py --help`."""

import sys
from pathlib import Path


def main() -> int:
    if sys.version_info < (3, 10):  # noqa: UP036
        print(f"warpgrade needs Python 3.10 or later, and this is {sys.version.split()[0]}.", file=sys.stderr)
        return 2
    sys.path[0] = str(Path(__file__).resolve().parent / "grader")

    from warpgrade import cli
    from warpgrade.setup import python_packages

    def start() -> int:
        python_packages.require(python_packages.RUNTIME)
        return cli.dispatch(sys.argv[1:])

    return cli.exit_status(start)


if __name__ == "__main__":
    sys.exit(main())
