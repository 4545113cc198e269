"""Repeats a command whenever a file in a folder is saved."""

from collections.abc import Callable
from pathlib import Path

from warpgrade.setup import python_packages
from warpgrade.terminal.text import console, harmless

SOURCE_ENDINGS = (".cu", ".cuh", ".h", ".hpp", ".cpp", ".inl", ".inc")
IDLE_MILLISECONDS = 200


def repeat_on_each_save(folder: Path, command: Callable[[], int]) -> None:
    """Until Ctrl-C. What is saved while the command runs starts it again."""
    python_packages.require(python_packages.WATCHING)
    import watchfiles

    out = console()
    is_first = True
    # The first, empty event shows that the watch has begun.
    for changes in watchfiles.watch(folder, rust_timeout=IDLE_MILLISECONDS, yield_on_timeout=True):
        if is_first or any(name.endswith(SOURCE_ENDINGS) for _, name in changes):
            is_first = False
            out.clear()
            command()
            out.line()
            out.print(harmless(f"Watching {folder}. Save a file to grade again, or press Ctrl-C.", "dim"))
