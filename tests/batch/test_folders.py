"""A batch folder over time: damaged, written by version 0.1, and shared with a second TA."""

import json
import os
import shutil
import stat
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import pytest
from batch_files import finals, rows
from small_course import AGAIN, FILES

from warpgrade.batch.store import Store
from warpgrade.errors import WarpgradeError

pytestmark = pytest.mark.xdist_group("class")


@pytest.fixture
def released(tmp_path):
    """`out` as version 0.1 wrote it, and the export from Gradescope and the sheet that it was given."""
    with tarfile.open(Path(__file__).with_name("version_0_1.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Debian 12's Python has none.
        archive.extractall(tmp_path)
    return tmp_path / "export"


def test_a_folder_of_the_first_release_keeps_its_grades(batch, released, course, out):
    with (course / "assignment.toml").open("a") as settings:
        settings.write("due = 2026-03-01T23:59:00-08:00\n")
    gradebook = rows(out / "gradebook.csv")
    assert finals(out) == {"1": "15", "2": "3.37", "3": "12", "4": "0"}
    assert "moved" not in batch(released)
    assert finals(out) == {"1": "15", "2": "3.37", "3": "12", "4": "0"}
    assert rows(out / "gradebook.csv") == gradebook


@pytest.mark.parametrize(
    ("name", "path", "value"),
    [
        ("batch.json", ["scores"], []),
        ("batch.json", ["scores", "1"], "ten"),
        ("batch.json", ["worth"], "20"),
        ("batch.json", ["device"], "abacus"),
        ("results/1.json", ["keys"], None),
        ("results/1.json", ["report"], {}),
        ("results/1.json", ["report", "tasks", 0, "cases", 0], {}),
        ("results/1.json", ["report", "student_view", "tasks", 0, "score"], None),
    ],
)
def test_state_of_the_wrong_shape_is_called_damaged(released, out, name, path, value):
    store = Store(out)
    assert store.state() and store.result("1")
    content = place = json.loads((out / name).read_text())
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    (out / name).write_text(json.dumps(content))
    with pytest.raises(WarpgradeError, match=f"{name} is damaged"):
        store.state()
        store.result("1")


@pytest.mark.skipif(os.geteuid() != 0, reason="acting as two users needs root")
def test_a_second_ta_takes_over(programs, submission, root):
    group, first, second = 61000, 61001, 61002
    # The tests' own Python may lie in root's home.
    python = "/usr/bin/python{}.{}".format(*sys.version_info)
    if not os.path.exists(python):
        pytest.skip(f"needs {python}")
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:
        os.chmod(scratch, 0o755)
        course = shutil.copytree(submission(FILES | {"class/ann/notes.txt": ""}), Path(scratch, "course"))
        (course / "secret.txt").unlink()
        os.chown(course, first, group)
        course.chmod(0o770)

        def batch(user, *more):
            home = Path(scratch, str(user))
            home.mkdir()
            os.chown(home, user, user)
            settings = {
                "HOME": str(home),
                "XDG_CACHE_HOME": str(home),
                "PYTHONPATH": os.pathsep.join(sys.path),
            }
            command = [
                python,
                "-B",
                "-m",
                "warpgrade",
                "batch",
                "class",
                "--out",
                "graded",
                "--device",
                "cpu",
                *more,
            ]
            identity = {"user": user, "group": user, "extra_groups": [group], "umask": 0o022}
            environment = os.environ | settings | {"TMPDIR": str(home)}
            result = subprocess.run(
                command, cwd=course, env=environment, capture_output=True, text=True, **identity
            )
            assert result.returncode == 0, result.stdout + result.stderr

        batch(first, "--assignment", course)
        (course / "class/ann/again.cu").write_text(AGAIN)
        batch(second, "--assignment", course)
        assert finals(course / "graded") == {"ann": "5"}
        for name in ("secret.txt", "graded"):
            assert not (course / name).stat().st_mode & stat.S_IRWXO
