"""Which files a task's description names. The judge checks that they are there."""

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple


def _all(value: object, kind: type) -> list[Any]:
    """Those of that kind, of a value that may be a list. Mistakes in it are for the judge to name."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, kind)]


def _normal(path: Path) -> Path:
    return Path(os.path.normpath(path))


class TaskFiles(NamedTuple):
    folder: Path
    description: dict[str, Any]
    hidden: dict[str, Any] | None

    @property
    def file(self) -> str:
        """The name of the student's first file."""
        return str(self.description.get("file", ""))

    @property
    def student_files(self) -> list[str]:
        return list(dict.fromkeys([self.file, *_all(self.description.get("sources"), str)]))

    @property
    def provided(self) -> dict[str, Path]:
        """By the names under which they lie beside the student's files."""
        names = _all(self.description.get("provided"), str)
        return {re.sub(r"^(\.\./)+", "", os.path.normpath(n)): _normal(self.folder / n) for n in names}

    @property
    def drivers(self) -> list[Path]:
        return [_normal(self.folder / name) for name in _all(self.description.get("driver"), str)]

    @property
    def oracle(self) -> Path | None:
        names = _all(self.description.get("oracle"), str) or ["oracle.cpp", "oracle.py"]
        return next((_normal(self.folder / name) for name in names if (self.folder / name).is_file()), None)

    def data(self, *, hidden: bool) -> set[Path]:
        """The files of the hidden cases, or else of the public ones and the timed workloads."""
        tables = (self.hidden or {}) if hidden else self.description
        calls = _all(tables.get("cases"), dict) + _all(tables.get("timed"), dict)
        is_program = self.description.get("kind") == "program"
        names = [
            name
            for call in calls
            for name in (_program_files(call) if is_program else _all(call.get("data"), str))
        ]
        course = self.folder.parent.parent
        return {_normal((course if (course / name).is_file() else self.folder) / name) for name in names}

    def needs_numpy(self) -> bool:
        files = [self.oracle, *self.data(hidden=False), *self.data(hidden=True)]
        return any(file and file.suffix in (".py", ".npz") for file in files)


def _program_files(call: Mapping[str, Any]) -> Iterator[str]:
    contents = _all([call.get("stdin"), call.get("stdout")], dict)
    for files in (call.get("files"), call.get("expected")):
        contents += files.values() if isinstance(files, dict) else _all(files, str)
    yield from _all(
        [content.get("file") if isinstance(content, dict) else content for content in contents], str
    )
