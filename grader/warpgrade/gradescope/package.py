"""Builds the zip that Gradescope takes as it is."""

import io
import json
import tempfile
import zipfile
from pathlib import Path

from warpgrade.assignment import SECRET_FILE, Assignment
from warpgrade.course_files import copy_assignment
from warpgrade.distribution import copy_grader
from warpgrade.files import write_atomically

SETTINGS_FILE = "gradescope.json"
_OWN_FILES = {"setup.sh": 0o755, "run_autograder": 0o755, "Dockerfile": 0o644}


def write_zip(course: Assignment, path: Path, hidden_visibility: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        copy_grader(root / "warpgrade")
        copy_assignment(course, root / "course", private=True)
        (root / "course" / SECRET_FILE).write_text(course.secret() + "\n")
        settings = {"format": 1, "hidden_visibility": hidden_visibility}
        (root / "course" / SETTINGS_FILE).write_text(json.dumps(settings))
        for name, mode in _OWN_FILES.items():
            # As text, so that a checkout with Windows line ends still gives scripts that run.
            write_atomically(root / name, (Path(__file__).with_name("files") / name).read_text(), mode)

        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
            for file in sorted(file for file in root.rglob("*") if file.is_file()):
                archive.write(file, file.relative_to(root))
    write_atomically(path, packed.getvalue(), mode=0o600)
