"""The console, and text that is safe to print on it."""

import re
import sys
from typing import TextIO

from rich.console import Console
from rich.text import Text

# Controls but tab and newline, marks that reorder a line, and halves of surrogate pairs.
HARMFUL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def harmless(text: str, style: str = "") -> Text:
    return Text(HARMFUL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n")), style)


def indented(text: str, style: str = "", by: int = 2) -> list[Text]:
    return [harmless(" " * by + line, style) for line in text.rstrip().split("\n")] if text.strip() else []


def console(file: TextIO | None = None) -> Console:
    """Has colour only on a terminal. Long lines are left for the terminal to wrap, so they copy whole."""
    return Console(file=file or sys.stdout, markup=False, highlight=False, emoji=False, soft_wrap=True)
