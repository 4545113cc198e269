"""The handout's notebook, in which a student sets up, edits, tests and packs the hand-in on Colab."""

import json
from collections.abc import Iterator
from pathlib import Path

from warpgrade.authoring.templates import render
from warpgrade.report import Outline

FILE = "colab.ipynb"


def _text(source: str) -> dict[str, object]:
    return {"cell_type": "markdown", "metadata": {}, "source": source}


def _code(source: str) -> dict[str, object]:
    return {"cell_type": "code", "metadata": {}, "source": source, "execution_count": None, "outputs": []}


def _cells(outline: Outline, stubs: Path) -> Iterator[dict[str, object]]:
    yield _text(render("handout/notebook/introduction.md.j2", title=outline["title"]))
    yield _code(render("handout/notebook/set_up.j2"))
    files: list[str] = []
    for task in outline["tasks"]:
        yield _text(f"## {task['title']}")
        # Tasks may share a file, and a second cell for it would undo the first.
        for name in (name for name in (task["file"], *task["sources"]) if name not in files):
            files.append(name)
            stub = (stubs / name).read_text(encoding="utf-8-sig", errors="replace")
            path = f'"student/{name}"' if " " in name else f"student/{name}"
            yield _code(f"%%writefile {path}\n{stub}")
        yield _code(f"!make test TASK={task['name']}")
    yield _text("## Hand in\n\nThis tests every task once more, and packs your files as `hand-in.zip`.")
    yield _code(render("handout/notebook/hand_in.j2"))


def write(outline: Outline, handout: Path) -> None:
    notebook = {
        "nbformat": 4,
        "nbformat_minor": 4,
        "metadata": {"accelerator": "GPU", "kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "cells": list(_cells(outline, handout / "student")),
    }
    (handout / FILE).write_text(json.dumps(notebook, indent=1) + "\n")
