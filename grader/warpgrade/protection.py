"""Asks the sandbox what it can enforce on this machine. docs/security.md explains the answers."""

import json
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import TypedDict, cast

from warpgrade.errors import WarpgradeError
from warpgrade.setup.programs import Programs


class Protections(TypedDict):
    landlock: int  # The kernel's ABI version; 0 without it.
    file_view: bool  # Without Landlock: whether namespaces give each run a private view of the files.
    seccomp: bool
    separate_user: bool
    memory_bytes: int
    refusal: str | None  # Why submissions can't be kept from the paths.


def protect(programs: Programs, paths: Iterable[Path] = ()) -> Protections:
    """As root, with neither Landlock nor a private view, this closes `paths` to other users."""
    command = [str(programs.warden), "protect", *(str(path.resolve()) for path in paths)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
    if result.returncode != 0:
        raise WarpgradeError(f"{programs.warden.name} failed: {result.stderr.strip()}")
    return cast(Protections, json.loads(result.stdout))
