"""What a batch tells the TA on the terminal."""

import sys
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import progress

from warpgrade.batch.grades import Grade, by_flag
from warpgrade.batch.outputs import Move
from warpgrade.terminal.text import console, harmless


def say(text: str, style: str = "") -> None:
    console().print(harmless(text, style))


def _section(title: str, lines: Iterable[str]) -> None:
    if listed := list(lines):
        say(f"\n{title}", "bold")
        say("\n".join("  " + " ".join(line.split("\n")) for line in listed))


@contextmanager
def progress_of(names: Sequence[str]) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal, and a line for each submission in a log."""
    log = console(sys.stderr)
    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        "Grading", *columns, console=log, transient=True, disable=not log.is_terminal
    ) as bar:
        task = bar.add_task("", total=len(names))

        def finished(index: int) -> None:
            bar.advance(task)
            if not log.is_terminal:
                log.print(harmless(f"[{bar.tasks[0].completed:.0f}/{len(names)}] {names[index]}"))

        yield finished


def print_moves(title: str, moves: Iterable[Move]) -> None:
    _section(title, (f"{grade.label}: {old or 'blank'} -> {new or 'blank'}" for grade, old, new in moves))


def print_summary(grades: Sequence[Grade], notices: Sequence[str]) -> None:
    missing = [g for g in grades if g.outcome.status == "missing" and not g.adjustment.decides_grade]
    _section(
        "Missing: in the sheet, with no submission. Their grade is left as it is.", (g.label for g in missing)
    )
    _section(
        "For staff:", (f"{'; '.join(g.label for g in group)}: {flag}" for flag, group in by_flag(grades))
    )
    _section("Note:", notices)
    counts = Counter(grade.outcome.status for grade in grades).most_common()
    say(f"\n{len(grades)} students: {', '.join(f'{count} {status}' for status, count in counts)}.", "bold")
