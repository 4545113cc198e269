"""Draws new sizes for hidden cases whose shipped ones are public."""

import math
import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from warpgrade.assignment import Assignment
from warpgrade.files import write_atomically

TILE = 32  # A warp's width: the usual tiles divide it.


def _redrawn(size: int, argument: Mapping[str, Any]) -> int:
    """A size nearby that tests the same: the least stays so, and it fits the same tiles as before."""
    if size == argument.get("min", 1):
        return size
    if argument.get("power_of_two"):
        choices = [size // 2, size * 2]
    else:
        step = math.lcm(argument.get("multiple_of", 1), math.gcd(size, TILE))
        reach = max(2, size // 4 // step) * step
        nearby = range(size - reach, size + reach + 1, step)
        choices = [n for n in nearby if n != size and math.gcd(n, TILE) == math.gcd(size, TILE)]
    allowed = [n for n in choices if argument.get("min", 1) <= n <= argument.get("max", n)]
    return random.SystemRandom().choice(allowed or [size])


def redraw(course: Assignment) -> None:
    for task in course.tasks.values():
        if task.hidden:
            _redraw_in(task.folder / "hidden.toml", task.description["arguments"])


def _redraw_in(path: Path, arguments: list[dict[str, Any]]) -> None:
    sizes = {each["name"]: each for each in arguments if each["type"] == "int" and "shape" not in each}

    def replacement(match: re.Match[str]) -> str:
        name, size = match[1], int(match[2])
        return f"{name} = {_redrawn(size, sizes[name]) if name in sizes else size}"

    write_atomically(path, re.sub(r"\b(\w+) = (\d+)(?=[, ])", replacement, path.read_text(encoding="utf-8")))
