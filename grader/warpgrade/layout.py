"""Where warpgrade's own files are: in a source tree (a checkout or a handout), or in an installed wheel."""

import os
import sys
from pathlib import Path

from warpgrade import __version__

PACKAGE = Path(__file__).resolve().parent

# The wheel carries the source tree too: handouts and autograders are made from it.
INSTALLED = (PACKAGE / "source").is_dir()
SOURCE = PACKAGE / "source" if INSTALLED else PACKAGE.parent.parent
PREBUILT = PACKAGE / "prebuilt"


def user_cache() -> Path:
    """In the user's home folder or, if that can't hold it, in the source tree."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))
    folder = caches / "warpgrade" / __version__
    nearest = next(path for path in (folder, *folder.parents) if os.path.exists(path))
    is_usable = folder.is_absolute() and (nearest == folder or os.access(nearest, os.W_OK))
    return folder if is_usable or INSTALLED else SOURCE / ".deps" / __version__


def workspace() -> Path:
    """The folder for what set-up installs and builds."""
    return user_cache() if INSTALLED else SOURCE


def own_command() -> list[str]:
    """The command line that starts this program again, from any folder."""
    if INSTALLED:
        return [sys.executable, "-m", "warpgrade"]
    return [sys.executable, str(SOURCE / "run_grader.py")]


def program_name() -> str:
    """What users type to start this program."""
    if INSTALLED:
        return "warpgrade"
    return "./run_grader.py" if Path.cwd() == SOURCE else str(SOURCE / "run_grader.py")


def shown(path: Path) -> str:
    """A path as short as the working folder allows."""
    absolute = path.absolute()
    return str(absolute.relative_to(Path.cwd()) if absolute.is_relative_to(Path.cwd()) else absolute)
