"""Gradescope's "Export Submissions": a folder per submission, and a YAML file that names them."""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any

import yaml

from warpgrade.batch.entries import Entry
from warpgrade.batch.platforms.base import Download, Platform
from warpgrade.batch.submission import Item, Student
from warpgrade.errors import WarpgradeError
from warpgrade.late import read_time

METADATA = "submission_metadata.yml"
# These hold the output of every attempt, and can be a thousand times the size of the rest.
_UNUSED_KEYS = (":results", ":history")


class _Reader:
    """Builds plain text, lists and mappings from YAML events, so that an id keeps its zeros."""

    def __init__(self, events: Iterator[yaml.Event]) -> None:
        self._events = events
        self._anchored: dict[str | None, Any] = {}

    def document(self) -> Any:
        nodes = (event for event in self._events if isinstance(event, yaml.NodeEvent))
        first = next(nodes, None)
        return self._value(first, keep=True) if first else {}

    def _children(self) -> Iterator[yaml.NodeEvent]:
        while isinstance(event := next(self._events), yaml.NodeEvent):
            yield event

    def _value(self, event: yaml.NodeEvent, keep: bool) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._anchored.get(event.anchor)
        keep = keep or event.anchor is not None
        value: Any
        if isinstance(event, yaml.ScalarEvent):
            value = event.value
        elif isinstance(event, yaml.SequenceStartEvent):
            value = [self._value(child, keep) for child in self._children()]
        else:
            value = {}
            for child in self._children():
                key = str(self._value(child, keep))
                value[key] = self._value(next(self._children()), keep and key not in _UNUSED_KEYS)
        self._anchored[event.anchor] = value
        return value if keep else None


def _students(folder: str, record: dict[str, Any]) -> list[Student]:
    students = []
    for submitter in record.get(":submitters") or []:
        keys = (":sid", ":name", ":email", "section_name")
        sid, name, email, section = (submitter.get(key, "").strip() for key in keys)
        students.append(Student(sid or email or folder, name, email, section))
    return sorted(students, key=lambda student: student.id) or [Student(folder)]


def _split(download: Download, items: list[Item], metadata: Entry) -> Download:
    loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
    try:
        records = _Reader(yaml.parse(metadata.read(), loader)).document()
        owners = {folder: _students(folder, record) for folder, record in records.items()}
        times = {folder: read_time(r[":created_at"]) for folder, r in records.items() if r.get(":created_at")}
    except (yaml.YAMLError, AttributeError, ValueError) as error:
        raise WarpgradeError(f"{METADATA} is not as Gradescope writes it: {error}") from error

    folders = {item.name: item.inside for item in items if item.file is None}
    for folder in folders:
        if re.fullmatch(r"submission_\d+", folder):
            owners.setdefault(folder, [Student(folder)])
    taken: set[str] = set()
    for folder, students in owners.items():
        # Two people can have the same student number on a roster, such as a placeholder.
        students = [replace(s, id=f"{s.id} ({folder})") if s.id in taken else s for s in students]
        taken.update(student.id for student in students)
        submission = download.of(*students)
        submission.submitted = times.get(folder)
        if folder in folders:
            submission.parts.append(folders[folder])
        else:
            submission.problems.append(f"The export lists {folder} but has no such folder.")
    download.unclaimed = [item.name for item in items if item.name not in (*owners, METADATA)]
    return download


class Gradescope(Platform):
    name = "Gradescope"
    lateness_advice = "late.due in assignment.toml"

    def split(self, items: list[Item], roster: Collection[str]) -> Download | None:
        metadata = next((item.file for item in items if item.name == METADATA), None)
        return _split(Download(self), items, metadata) if metadata else None
