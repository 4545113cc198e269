"""Finds each task's file in a submission, and reads from one safely."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path, PurePath

from warpgrade.errors import WarpgradeError

MAX_ENTRIES = 100_000  # More means the wrong folder, such as a home folder.
MAX_SOURCE_BYTES = 4 << 20  # No source that a person wrote comes near this.

# In a copy of the whole project these folders hold our files, some of them under the tasks' names.
PROJECT_FOLDERS = frozenset({"reference", "samples", "grader", "examples", "tests", "benchmarks", "build"})

# What Canvas, browsers and Notepad add to a name: a-1.cu, a-UUID.cu, a (1).cu, a.cu.txt.
_RENAMING = re.compile(r"(?:-\d+|-[\da-f]{8}-[\da-f-]{27}| ?\(\d+\)){1,3}(?=\.)|\.txt$")

# What systems, editors and package managers leave behind. Any other hidden folder may hold work.
_CLUTTER = re.compile(
    r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|site-packages|node_modules|\._.*|\.DS_Store|\..*\.(swp|partial)"
    r"|\.(git|github|hg|svn|venv|deps|warpgrade|cache|\w+_cache|vs|vscode|idea|history|ipynb_checkpoints"
    r"|devcontainer|config|Trash.*|Spotlight-V100|fseventsd|TemporaryItems)"
)


def is_clutter(name: str) -> bool:
    return _CLUTTER.fullmatch(name) is not None


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith(".") and part != ".." for part in path.parts)


def original_name(name: str) -> str:
    return _RENAMING.sub("", name)


def read_source(root: Path, file: str | Path) -> str | None:
    """A file's text with plain line ends, or None unless it is a small regular file within `root`."""
    try:
        path = (root / file).resolve()
        if not (path.is_relative_to(root.resolve()) and path.is_file()):
            return None
        if path.stat().st_size > MAX_SOURCE_BYTES:
            return None
        return path.read_text(encoding="utf-8-sig", errors="replace")
    except (OSError, RuntimeError, ValueError):  # Unreadable, a loop of links, or no valid name.
        return None


def find_files(root: Path, names: Collection[str]) -> dict[str, list[Path]]:
    """The candidates for each file name, relative to `root`.

    A name matches at any depth, in any letter case, and as uploads rename it. Copies count once. The judge
    tells stubs from work, and chooses among the candidates or finds the work elsewhere.
    """
    found: dict[str, list[Path]] = {name.casefold(): [] for name in names}
    for path in all_files(root):
        name = path.name.casefold()
        if (original := name if name in found else original_name(name)) in found and not is_hidden(path):
            found[original].append(path)
    return {name: _distinct(root, found[name.casefold()], name) for name in names}


def all_files(root: Path) -> Iterator[Path]:
    if not root.is_dir():
        raise WarpgradeError(f"{root} is not a folder. A submission is a folder with one file per task.")
    entries = 0
    for parent, folders, files in os.walk(root):
        entries += len(folders) + len(files)
        if entries > MAX_ENTRIES:
            raise WarpgradeError(f"{root} holds more than {MAX_ENTRIES:,} files. Is it the right folder?")
        ours = PROJECT_FOLDERS | {"docs"} if "assignment.toml" in files else frozenset()
        folders[:] = [name for name in folders if not is_clutter(name) and name not in ours]
        relative = Path(parent).relative_to(root)
        yield from (relative / name for name in files if not is_clutter(name))


def _distinct(root: Path, paths: list[Path], name: str) -> list[Path]:
    if len(paths) < 2:
        return paths
    by_content: dict[str | Path, Path] = {}
    for path in sorted(paths, key=lambda path: (len(path.parts), path.name != name, path)):
        text = read_source(root, path)
        by_content.setdefault(path if text is None else text.strip(), path)
    return list(by_content.values())


def source_lines(folder: Path, file: str) -> list[str]:
    text = read_source(folder, file)
    return text.removesuffix("\n").split("\n") if text else []
