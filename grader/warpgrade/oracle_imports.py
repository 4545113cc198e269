"""Which modules a NumPy oracle imports."""

import ast
import sys
from collections.abc import Iterator
from pathlib import Path


def _imports(script: Path) -> Iterator[tuple[str, int]]:
    try:
        tree = ast.parse(script.read_bytes())
    except (SyntaxError, ValueError):  # Running it says so.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from ((alias.name, node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module, node.lineno


def _modules(folder: Path, name: str) -> list[Path]:
    top = folder / name.partition(".")[0]
    return [path for path in (top.with_suffix(".py"), *top.rglob("*.py")) if path.is_file()]


def with_neighbours(oracle: Path) -> set[Path]:
    """The oracle, and the course's own modules that it imports, directly or not."""
    found: set[Path] = set()
    unread = [oracle]
    while unread:
        if (script := unread.pop()) not in found:
            found.add(script)
            unread += (path for name, _ in _imports(script) for path in _modules(script.parent, name))
    return found


def foreign_imports(oracle: Path) -> Iterator[tuple[Path, int, str]]:
    """The file, line and module of each import that is neither Python's own nor the oracle's neighbour."""
    for script in sorted(with_neighbours(oracle)) if oracle.suffix == ".py" else ():
        for name, line in _imports(script):
            top = name.partition(".")[0]
            if top not in sys.stdlib_module_names and not _modules(oracle.parent, top):
                yield script, line, top
