"""Finds an assignment and reads its TOML files. The judge checks what they say."""

import sys
from pathlib import Path
from typing import Any

from warpgrade import layout
from warpgrade.errors import WarpgradeError

if sys.version_info >= (3, 11):
    import tomllib
else:
    import tomli as tomllib

FILE = "assignment.toml"


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise WarpgradeError(f"{path}: {error}") from error
    except UnicodeDecodeError as error:
        raise WarpgradeError(f"{path} is not UTF-8 text. Save it with that encoding.") from error


def nearest_folder() -> Path | None:
    """The assignment that the working folder lies in, or else the one beside run_grader.py."""
    here = Path.cwd()
    nearest = next((folder for folder in (here, *here.parents) if (folder / FILE).is_file()), None)
    if layout.INSTALLED:
        return nearest
    # A folder with a grader of its own is a student's copy, which must not supply the cases.
    if nearest is None or (nearest / "run_grader.py").exists():
        return layout.SOURCE if (layout.SOURCE / FILE).is_file() else None
    return nearest
