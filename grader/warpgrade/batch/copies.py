"""Gathers each submission's code for the comparison, and writes similar.csv and its page."""

import hashlib
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from warpgrade.assignment import Assignment
from warpgrade.batch.archives import SOURCE_SUFFIXES
from warpgrade.batch.similarity import Comparison
from warpgrade.batch.store import Store
from warpgrade.batch.submission import Student
from warpgrade.batch.tables import as_text, write_table
from warpgrade.errors import WarpgradeError
from warpgrade.html.rendering import write_page
from warpgrade.report import Report, Task
from warpgrade.setup import python_packages
from warpgrade.submission import read_source

LISTED_PAIRS = 2000  # These three keep the table and the page small enough to open.
SHOWN_PAIRS = 50
SHOWN_TASKS = 3


def _sources(folder: Path) -> Iterator[Path]:
    return (
        path.relative_to(folder)
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in SOURCE_SUFFIXES
    )


def _files_of(task: Task, folder: Path) -> list[str]:
    """Those that the compiler read or, where nobody knows which was meant, those named like the task's."""
    if task["verdict"] == "not_started":
        return []
    stem = PurePosixPath(task["file"]).stem.casefold()
    return list(task["file_hashes"]) or [
        str(path) for path in _sources(folder) if stem in path.name.casefold()
    ]


class Copies:
    def __init__(self, store: Store, course: Assignment) -> None:
        self._store, self._course = store, course
        self._texts: dict[str, dict[str, str]] = {}
        self._authors: dict[str, list[Student]] = {}

    def add(self, submission: str, authors: list[Student], report: Report) -> None:
        folder = self._store.folder_of(submission)
        texts: dict[str, str] = {}
        for task in report["tasks"]:
            text = "\n".join(filter(None, (read_source(folder, file) for file in _files_of(task, folder))))
            if text and text not in texts.values():  # Tasks may share a file.
                texts[task["name"]] = text
        if texts:
            self._texts[submission], self._authors[submission] = texts, authors

    def _given(self) -> list[str]:
        folders = (self._course.root / name for name in ("student", "materials"))
        files = [(folder, file) for folder in folders for file in _sources(folder)]
        files += [
            (path.parent, Path(path.name))
            for task in self._course.tasks.values()
            for path in task.provided.values()
        ]
        return [text for folder, file in files if (text := read_source(folder, file))]

    def write(self, title: str) -> list[str]:
        """Returns notices."""
        store, given = self._store, self._given()
        table, page = store.root / "similar.csv", store.root / "similar.html"
        digest = hashlib.sha256(repr((self._texts, self._authors, given, title)).encode()).hexdigest()
        if store.state().get("compared") == digest and table.exists() and page.exists():
            return []
        try:
            if len(self._texts) > 1:
                python_packages.borrow(python_packages.COMPARING)
        except (WarpgradeError, OSError) as error:  # Such as on a cluster with no network.
            return [f"Nobody was checked for copying, because copydetect could not be installed: {error}"]
        comparison = Comparison(self._texts, given) if len(self._texts) > 1 else None
        pairs = comparison.pairs()[:LISTED_PAIRS] if comparison else []
        rows = [["id_1", "id_2", "similarity", "tasks", "name_1", "name_2"]]
        for pair in pairs:
            a, b = self._authors[pair.first][0], self._authors[pair.second][0]
            cells = (a.id, b.id, f"{pair.similarity:.2f}", " ".join(pair.ranked_tasks), a.name, b.name)
            rows.append(list(map(as_text, cells)))
        write_table(table, rows)
        shown = [
            (pair, {task: comparison.side_by_side(pair, task) for task in pair.ranked_tasks[:SHOWN_TASKS]})
            for pair in pairs[:SHOWN_PAIRS]
            if comparison
        ]
        labels = {
            id: "; ".join(student.label for student in authors) for id, authors in self._authors.items()
        }
        write_page(page, "similar.html", title=title, shown=shown, count=len(pairs), labels=labels)
        store.update_state({"compared": digest})
        return []
