"""The installed package, in a clean environment and away from the checkout.

The wheels pack the programs that are already built. WARPGRADE_COMPILE_WHEELS=1 has them compile their own.
"""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("package")]

FIRST_STEPS = """
warpgrade init ~/shipped
cd ~/shipped
make test
warpgrade init ~/course --empty
cd ~/course
warpgrade new-task axpy
warpgrade grade reference
warpgrade handout --out ~/handout
warpgrade gradescope --out ~/autograder.zip
"""


@pytest.fixture(scope="module")
def repository(root, tmp_path_factory):
    """The working tree as a git repository, without anything that git ignores."""
    probe = [sys.executable, "-m", "pip", "download", "--retries=0", "--no-deps", "tomli"]
    offline = subprocess.run(probe, cwd=tmp_path_factory.mktemp("probe"), capture_output=True).returncode != 0
    if (offline or not shutil.which("git")) and not os.environ.get("CI"):
        pytest.skip("needs git, and a network for pip")
    folder = tmp_path_factory.mktemp("repository")
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run([*git, "init", "--quiet"], check=True)
    subprocess.run([*git, f"--work-tree={root}", "add", "--all"], check=True)
    subprocess.run([*git, "commit", "--quiet", "--message=test"], check=True)
    subprocess.run([*git, "reset", "--quiet", "--hard"], check=True)
    return folder


@pytest.fixture
def shell(programs, repository, tmp_path):
    """Runs a script as a new user would, from the repository. Only pip is told of the existing build."""
    environment = {
        key: value for key, value in os.environ.items() if key not in ("WARPGRADE_PREBUILT", "PYTHON")
    }
    environment |= {"HOME": str(tmp_path), "PIP_NO_COMPILE": "1"}
    environment["PATH"] = f"{Path(sys.executable).parent}:{environment['PATH']}"
    reuse = "" if os.environ.get("WARPGRADE_COMPILE_WHEELS") else programs.folder
    prologue = f'pip() {{ WARPGRADE_PREBUILT="{reuse}" command pip "$@"; }}\n'

    def run(script):
        command = ["bash", "-ec", prologue + script]
        result = subprocess.run(command, cwd=repository, env=environment, capture_output=True, text=True)
        assert result.returncode == 0, result.stdout + result.stderr
        assert "Building the grader" not in result.stderr
        return result.stdout

    return run


def assert_released(home, task):
    assert (home / "handout/student" / f"{task}.cu").exists()
    assert (home / "handout/grader/warpgrade/cli.py").exists()
    assert (home / "handout/grader/judge/CMakeLists.txt").exists()
    assert (home / "handout/grader/warpgrade/prebuilt/bin/warpgrade-judge").exists()
    assert not (home / "handout/grader/warpgrade/source").exists()
    assert {"setup.sh", "run_autograder"} <= set(zipfile.ZipFile(home / "autograder.zip").namelist())


def test_the_installed_package_works(shell, tmp_path):
    install = 'pip wheel --no-deps --wheel-dir ~ "git+file://$PWD" && pip install ~/warpgrade-*.whl'
    printed = shell(f"python3 -m venv ~/env\n. ~/env/bin/activate\n{install}\n{FIRST_STEPS}")
    assert "Begin with rmm" in printed
    assert re.search(r"Total +10 / +10", printed)
    assert_released(tmp_path, "axpy")


def test_the_instructors_guide_word_for_word(shell, root, tmp_path):
    guide = (root / "docs/instructor-guide.md").read_text()
    printed = shell("".join(re.findall(r"```sh\n(.*?)```", guide, re.DOTALL)))
    assert "The assignment is sound." in printed
    assert_released(tmp_path, "row_max")
