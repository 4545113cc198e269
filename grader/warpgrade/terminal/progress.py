"""What the judge is doing, on a terminal, until the report replaces it."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.status import Status

from warpgrade.report import Progress
from warpgrade.terminal.text import console, harmless

STAGES = {"compile": "compiling", "check": "checking", "gpu": "on the GPU", "runtime": "timing"}


@contextmanager
def progress_display() -> Iterator[Callable[[Progress], None]]:
    running: dict[str, str] = {}
    with Status("Grading", console=console(sys.stderr), refresh_per_second=8) as status:

        def show(event: Progress) -> None:
            if event["stage"] in STAGES:
                count = f" {event['done']}/{event['total']}" if event.get("total") else ""
                running[event["task"]] = f"{event['task']}: {STAGES[event['stage']]}{count}"
            else:
                running.pop(event["task"], None)
            status.update(harmless(", ".join(running.values()) or "Grading"))

        yield show
