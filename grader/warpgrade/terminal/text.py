"""The console, and text that is safe to print on it."""

import sys
from typing import TextIO

from rich.console import Console
from rich.text import Text

from warpgrade.escaping import escaped


def harmless(text: str, style: str = "") -> Text:
    return Text(escaped(text), style)


def indented(text: str, style: str = "", by: int = 2) -> list[Text]:
    return [harmless(" " * by + line, style) for line in text.rstrip().split("\n")] if text.strip() else []


def console(file: TextIO | None = None) -> Console:
    """Has colour only on a terminal. Long lines are left for the terminal to wrap, so they copy whole."""
    return Console(file=file or sys.stdout, markup=False, highlight=False, emoji=False, soft_wrap=True)
