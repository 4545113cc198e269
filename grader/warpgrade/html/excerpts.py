"""The source lines around a finding, with its remarks beside them."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import CudaLexer

from warpgrade.escaping import escaped
from warpgrade.report import Finding

CONTEXT_LINES = 2
LONGEST_LINE = 200

_LEXER = CudaLexer(stripnl=False)
_FORMATTER = HtmlFormatter(nowrap=True)


@dataclass
class Line:
    number: int
    code: Markup
    remarks: list[str] | None  # None on a line that is only context.
    after_gap: bool


@dataclass
class Excerpts:
    files: dict[str, list[Line]]
    remarks: list[str]  # Those that have no line to stand on.


def coloured(line: str) -> Markup:
    # One short line at a time, because a lexer can take very long over a hostile file.
    text = escaped(line[:LONGEST_LINE]).expandtabs(2) + ("…" if len(line) > LONGEST_LINE else "")
    return Markup(highlight(text, _LEXER, _FORMATTER).rstrip("\n"))


def _lines(source: list[str], marked: dict[int, list[str]]) -> list[Line]:
    around = {number + step for number in marked for step in range(-CONTEXT_LINES, CONTEXT_LINES + 1)}
    shown = sorted(number for number in around if 0 < number <= len(source))
    return [
        Line(
            number,
            coloured(source[number - 1]),
            marked.get(number),
            number > shown[0] and number - 1 not in around,
        )
        for number in shown
    ]


def excerpts(finding: Finding, source_of: Callable[[str], list[str]]) -> Excerpts:
    marked: dict[str, dict[int, list[str]]] = defaultdict(lambda: defaultdict(list))
    unplaced = []
    places = [(finding["file"], finding["line"], "")]
    places += [(note["file"], note["line"], note["text"]) for note in finding["notes"]]
    for file, line, text in places:
        remarks = [text] if text else []
        if file and 0 < line <= len(source_of(file)):
            marked[file][line] += remarks
        else:
            unplaced += remarks
    return Excerpts({file: _lines(source_of(file), lines) for file, lines in marked.items()}, unplaced)
