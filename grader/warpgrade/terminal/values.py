"""A case's inputs, result and expected result, side by side."""

import shutil
from collections.abc import Iterator
from itertools import zip_longest
from math import prod

from rich.text import Text

from warpgrade.report import ValueTable
from warpgrade.terminal.text import harmless

GAP = 4
TITLES = {"input": "{}", "result": "{}, yours", "expected": "{}, expected"}


def value_paragraphs(tables: list[ValueTable]) -> Iterator[list[Text]]:
    room = shutil.get_terminal_size((120, 0)).columns
    inputs = [_block(table) for table in tables if table["role"] == "input"]
    outputs = [_block(table) for table in tables if table["role"] != "input"]
    for blocks in [inputs + outputs] if _width(inputs + outputs) <= room else [inputs, outputs]:
        yield from [_side_by_side(blocks)] if _width(blocks) <= room else blocks


def _block(table: ValueTable) -> list[Text]:
    title = f"{TITLES[table['role']].format(table['argument'])} ({' x '.join(map(str, table['shape']))})"
    width = max((len(cell) for row in table["rows"] for cell in row), default=0)
    lines = [harmless(title, "bold")]
    for row, marks in zip(table["rows"], table["wrong"], strict=True):
        # The star tells a wrong element where there is no colour.
        cells = (
            harmless(f"{cell:>{width}}{'*' if wrong else ' '}", "bold red" if wrong else "")
            for cell, wrong in zip(row, marks, strict=True)
        )
        lines.append(Text(" ").join(cells))
    if sum(map(len, table["rows"])) < prod(table["shape"]):
        lines.append(Text("(its first rows and columns)", "dim"))
    return lines


def _width(blocks: list[list[Text]]) -> int:
    return sum(max(map(len, block)) + GAP for block in blocks) - GAP


def _side_by_side(blocks: list[list[Text]]) -> list[Text]:
    widths = [max(map(len, block)) + GAP for block in blocks]
    lines = []
    for parts in zip_longest(*blocks, fillvalue=Text()):
        line = Text().join(
            part + " " * (width - len(part)) for part, width in zip(parts, widths, strict=True)
        )
        line.rstrip()
        lines.append(line)
    return lines
