"""Runs set-up's commands: quiet while they work, with their last words when they fail."""

import os
import re
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from warpgrade.errors import WarpgradeError

SHOWN_LINES = 40


def announce(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def run_step(command: Sequence[str | Path], environment: Mapping[str, str] | None = None) -> str:
    words = [str(word) for word in command]
    try:
        result = subprocess.run(
            words,
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            errors="replace",
            umask=0o022,  # The sandbox's user has to read what is installed and built.
            check=False,
        )
    except OSError as error:
        raise WarpgradeError(f"cannot start {words[0]}: {error.strerror}") from error
    if result.returncode != 0:
        last_words = "\n".join(result.stdout.splitlines()[-SHOWN_LINES:])
        raise WarpgradeError(f"this command failed: {shlex.join(words)}\n{last_words}")
    return result.stdout


def version_of(program: Path) -> tuple[int, ...]:
    """The first dotted number in its `--version`. Empty if it is absent or broken, like a stale shim."""
    try:
        number = re.search(r"\d+(\.\d+)+", run_step([program, "--version"]))
    except WarpgradeError:
        return ()
    return tuple(map(int, number[0].split("."))) if number else ()
