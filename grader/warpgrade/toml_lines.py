"""Finds the line of each key in a TOML file, which tomllib does not tell."""

import re
from collections import Counter

_TOKEN = re.compile(
    r"""#[^\n]*|\"\"\"(?:\\.|[^\\])*?\"{3,5}|\'\'\'.*?\'{3,5}|"(?:\\.|[^"\\])*"|'[^']*'|[\n\[\]{}=,.]|[^\s\[\]{}=,.#"']+""",
    re.DOTALL,
)


def _joined(path: str, key: str) -> str:
    key = key.strip("\"'")
    return f"{path}.{key}" if path else key


def key_lines(text: str) -> dict[str, int]:
    """By paths as the judge spells them, such as "cases[2].n". The text must be valid TOML.

    A key whose text begins on the line below has that line, so that lines in the text count from it.
    """
    lines: dict[str, int] = {}
    tables: Counter[str] = Counter()
    around: list[tuple[str, int | None]] = []  # The open lists, with their counts, and inline tables.
    table = path = ""
    line, expects, brackets = 1, "key", 0
    for token in _TOKEN.findall(text):
        in_list = bool(around) and around[-1][1] is not None
        if token == "\n" and not around:
            if expects == "header":
                table = path
            path, expects, brackets = table, "key", 0
        elif token in ("\n", ".") or token[0] == "#":
            pass
        elif expects == "key" and token == "[":
            path, expects, brackets = "", "header", 1
        elif expects == "header":
            if token == "[":
                brackets = 2
            elif token != "]":
                path = _joined(f"{path}[{tables[path] - 1}]" if tables[path] else path, token)
                lines.setdefault(path, line)
            elif brackets == 2:
                tables[path] += 1
                path, brackets = f"{path}[{tables[path] - 1}]", 1
                lines[path] = line
        elif token in ("]", "}"):
            around.pop()
            expects = "end"
        elif token == ",":
            path, count = around[-1]
            around[-1] = (path, None if count is None else count + 1)
            expects = "value" if in_list else "key"
        elif expects == "key":
            if token == "=":
                expects = "value"
            else:
                path = _joined(path, token)
                lines.setdefault(path, line)
        elif expects == "value":
            if in_list:
                path = f"{around[-1][0]}[{around[-1][1]}]"
                lines[path] = line
            if token[3:4] == "\n":
                lines[path] = line + 1
            if token in ("[", "{"):
                around.append((path, 0 if token == "[" else None))
            expects = {"[": "value", "{": "key"}.get(token, "end")
        line += token.count("\n")
    return lines
