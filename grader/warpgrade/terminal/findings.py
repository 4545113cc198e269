"""A finding, laid out like a good compiler error."""

from rich.text import Text

from warpgrade.report import Finding
from warpgrade.terminal.text import harmless, indented

LONGEST_QUOTE = 120


def finding_lines(finding: Finding) -> list[Text]:
    return [_heading(finding), *_quotes(finding), *indented(finding["cure"], "cyan")]


def symptom_line(finding: Finding) -> Text:
    place = f"{finding['file']}:{finding['line']}  " if finding["line"] else ""
    return harmless(f"  so: {place}{finding['message']}  [{finding['kind']}]", "dim")


def _heading(finding: Finding) -> Text:
    place = f"{finding['file']}:{finding['line']}" if finding["line"] else finding["file"]
    heading = harmless(f"{place}  " if place else "", "bold")
    if finding["severity"] == "advice":
        heading.append("advice: ", "yellow")
    heading.append(
        harmless(
            finding["message"].removesuffix("."), "red" if finding["severity"] == "error" else "not bold"
        )
    )
    if case := finding["case"]:
        heading.append(harmless(", at the timed size" if case == "timed" else f", case {case}", "not bold"))
    return heading.append(f"  [{finding['kind']}]", "not bold dim")


def shortened(source: str) -> str:
    line = source.strip().expandtabs(2)
    return line if len(line) <= LONGEST_QUOTE else line[: LONGEST_QUOTE - 3] + "..."


def _quotes(finding: Finding) -> list[Text]:
    notes = list(finding["notes"])
    if not any((note["file"], note["line"]) == (finding["file"], finding["line"]) for note in notes):
        notes.insert(
            0, {"file": finding["file"], "line": finding["line"], "text": "", "source": finding["source"]}
        )
    notes.sort(key=lambda note: (note["file"] != finding["file"], note["line"] == 0, note["line"]))
    quoted = [(note, shortened(note["source"])) for note in notes]
    width = max((len(line) for note, line in quoted if note["text"]), default=0)
    lines = []
    for note, line in quoted:
        if not line:
            lines += indented(note["text"])
            continue
        file = "" if note["file"] == finding["file"] else f"{note['file']}:"
        remark = " " * (width - len(line) + 4) + note["text"] if note["text"] else ""
        gutter = harmless(f"{file}{note['line']}".rjust(5) + " | ", "dim")
        lines.append(Text.assemble(gutter, harmless(line), harmless(remark, "yellow")))
    return lines
