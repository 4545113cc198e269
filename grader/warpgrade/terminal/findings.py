"""A finding, laid out like a good compiler error."""

from pathlib import Path

from rich.text import Text

from warpgrade.report import Finding, Note
from warpgrade.submission import read_source
from warpgrade.terminal.text import harmless, indented

LONGEST_QUOTE = 120


def finding_lines(finding: Finding, root: Path) -> list[Text]:
    """`root` is the submission, from which the lines at fault are quoted."""
    return [_heading(finding), *_quotes(finding, root), *indented(finding["cure"], "cyan")]


def _heading(finding: Finding) -> Text:
    place = f"{finding['file']}:{finding['line']}" if finding["line"] else finding["file"]
    heading = harmless(f"{place}  " if place else "", "bold")
    if finding["severity"] == "advice":
        heading.append("advice: ", "yellow")
    heading.append(harmless(finding["message"], "red" if finding["severity"] == "error" else "not bold"))
    if case := finding.get("case"):
        heading.append(harmless(f", case {case}", "not bold"))
    return heading.append(f"  [{finding['kind']}]", "not bold dim")


def _source_line(root: Path, note: Note) -> str | None:
    lines = (read_source(root, note["file"]) or "").split("\n") if note["file"] else []
    if not 0 < note["line"] <= len(lines) or not lines[note["line"] - 1].strip():
        return None
    line = lines[note["line"] - 1].strip().expandtabs(2)
    return line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 3] + "..."


def _quotes(finding: Finding, root: Path) -> list[Text]:
    notes = list(finding["notes"])
    if not any((note["file"], note["line"]) == (finding["file"], finding["line"]) for note in notes):
        notes.insert(0, {"file": finding["file"], "line": finding["line"], "text": ""})
    quoted = [(note, _source_line(root, note)) for note in notes]
    width = max((len(line) for _, line in quoted if line), default=0)
    lines = []
    for note, line in quoted:
        if line is None:
            lines += indented(note["text"])
            continue
        file = "" if note["file"] == finding["file"] else f"{note['file']}:"
        remark = " " * (width - len(line) + 4) + note["text"] if note["text"] else ""
        gutter = harmless(f"{file}{note['line']}".rjust(5) + " | ", "dim")
        lines.append(Text.assemble(gutter, harmless(line), harmless(remark, "yellow")))
    return lines
