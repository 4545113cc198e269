"""Set-up: what it builds, when it builds again, and what it says when it can't go on."""

import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from warpgrade import __version__, assignment, distribution, layout
from warpgrade.errors import WarpgradeError
from warpgrade.setup import python_packages
from warpgrade.setup.programs import provide_programs

# Stands in for the C++ sources: it logs each build, and "compiles" by copying.
PROJECT = """
cmake_minimum_required(VERSION 3.22)
project(small NONE)
add_custom_target(judge ALL
  COMMAND mkdir -p bin
  COMMAND cp ${PROJECT_SOURCE_DIR}/grader/judge.cpp bin/warpgrade-judge
  COMMAND echo built >> ${PROJECT_SOURCE_DIR}/log)
"""


@pytest.fixture
def small_project(programs, submission, monkeypatch):
    folder = submission({"CMakeLists.txt": PROJECT, "grader/judge.cpp": "first"})
    monkeypatch.setattr(layout, "SOURCE", folder)
    monkeypatch.delenv("WARPGRADE_PREBUILT")
    return folder


def test_simultaneous_commands_build_once_and_an_edit_builds_again(small_project):
    with ThreadPoolExecutor(4) as pool:
        built = list(pool.map(lambda _: provide_programs(), range(4)))
    assert {programs.judge.read_text() for programs in built} == {"first"}
    assert (small_project / "log").read_text() == "built\n"

    (small_project / "grader/judge.cpp").write_text("second")
    assert provide_programs().judge.read_text() == "second"


def test_a_failed_build_is_reported_and_tried_again(small_project):
    (small_project / "grader/judge.cpp").rename(small_project / "grader/moved.cpp")
    for _ in range(2):
        with pytest.raises(WarpgradeError, match=r"judge\.cpp"):
            provide_programs()


def test_a_wrong_choice_of_nvcc_is_named(warpgrade):
    result = warpgrade("grade", "student", env={"WARPGRADE_NVCC": "/bin/true"})
    assert result.returncode == 2
    assert "WARPGRADE_NVCC is /bin/true" in result.stderr


@pytest.mark.long
def test_without_packages_or_network_the_command_to_run_is_printed(programs, tmp_path):
    distribution.copy_grader(tmp_path)
    offline = {**os.environ, "PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(tmp_path)}
    bare_python = [sys.executable, "-S", tmp_path / "run_grader.py", "doctor"]
    result = subprocess.run(bare_python, env=offline, capture_output=True, text=True)
    assert result.returncode == 2
    assert re.search(r"[Rr]un:\n  \S.*(pip install .*rich|python3-venv).*\n$", result.stderr)
    assert not (tmp_path / ".venv").exists()  # `make` would prefer it from now on.


def test_the_package_and_set_up_agree(root):
    project = assignment.read_toml(root / "pyproject.toml")["project"]
    assert project["version"] == __version__
    declared = {requirement.split(";")[0] for requirement in project["dependencies"]}
    assert declared == {
        *(python_packages.RUNTIME | python_packages.WATCHING).values(),
        "tomli>=2",
        assignment.NUMPY,
    }
