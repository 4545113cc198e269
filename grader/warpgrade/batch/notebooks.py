"""The source files that a Jupyter or Colab notebook would write."""

import json
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from warpgrade.batch.entries import Entry, entry_of, tidy_name

# IPython's %%writefile and %%file, and those of nvcc4jupyter.
_MAGIC = re.compile(r"(?:\s|#[^\n]*\n)*%%(?P<name>\w+)(?P<options>.*)\n?")
_WORD = re.compile(r""""([^"]*)"|'([^']*)'|(\S+)""")


def _cells(notebook: bytes) -> list[str]:
    try:
        cells = json.loads(notebook)["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (KeyError, TypeError, RecursionError) as error:
        raise ValueError("it is not a notebook as Jupyter saves it") from error


def notebook_entries(notebook: bytes) -> Iterator[Entry]:
    """Cells count from top to bottom, so the last one that writes a file wins."""
    files: dict[PurePosixPath, str] = {}
    for number, cell in enumerate(_cells(notebook), 1):
        magic = _MAGIC.match(cell)
        name, body = (magic["name"], cell[magic.end() :]) if magic else ("", cell)
        words = ["".join(word) for word in _WORD.findall(magic["options"])] if magic else []
        paths = [word for word in words if not word.startswith("-")]
        if name in ("writefile", "file") and paths:
            # Colab works in /content, so a path from there and a relative one meet.
            parts = tidy_name(paths[0].removeprefix("/content/")).parts
            path = PurePosixPath(*(part for part in parts if part != ".."))
            files[path] = (files.get(path, "") if {"-a", "--append"} & set(words) else "") + body
        elif name.startswith("cu"):
            named = (PurePosixPath(path).name for path in paths if "." in path)
            files[PurePosixPath(next(named, f"cell {number}.cu"))] = body
        elif "__global__" in cell:  # A kernel in a string or a script, which staff must dig out.
            files[PurePosixPath(f"cell {number}.py")] = cell
    return (entry_of(path, text.encode(errors="replace")) for path, text in files.items() if path.name)
