"""A GPU that is older than the target runs and times solutions, and has no say in their grade.

nvcc really builds for sm_75. The driver is a stand-in that can run nothing, so where a run has to work, a
stand-in takes the place of the harness too.
"""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

from courses import solution, vector_course

pytestmark = pytest.mark.xdist_group("older_gpu")

STAND_INS = Path(__file__).with_name("older_gpu")
LOCK = Path("/tmp/warpgrade-GPU-75757575-7575-7575-7575-757575757575.lock")
NEEDS_SM_80 = 'y[i] = 2 * x[i]; asm volatile("cp.async.wait_all;");'


@pytest.fixture(scope="module")
def course(tmp_path_factory, root):
    """As in a handout: with the reference's recorded time, and without its solution."""
    folder = tmp_path_factory.mktemp("older_gpu")
    files = vector_course(points="{ public = 8, runtime = 2 }", timed="{ at = { n = 4096 } }")
    del files["reference/solve/solve.cu"]
    figures = {"format": 1, "solution": "", "modelled": {"h100": 0.01}, "measured": {}}
    for name, text in (files | {"reference/solve/figures.json": json.dumps(figures)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run(
        ["g++", "-shared", "-fPIC", "-o", folder / "libcuda.so.1", STAND_INS / "driver.cpp"], check=True
    )
    for header in (STAND_INS / "harness.hpp", root / "grader/harness/protocol.hpp"):
        shutil.copy(header, folder / "student")
    yield folder
    LOCK.unlink(missing_ok=True)


@pytest.fixture
def on_t4(warpgrade, course):
    """Grades a solution, and gives the finished process and the report."""

    def call(files, *words, driver=99000):
        (course / "student/solve.cu").write_text(files["solve.cu"])
        (course / "report.json").write_text("null")
        # The driver's folder is part of the toolchain's key, so every run has it.
        env = {"LD_LIBRARY_PATH": str(course), "DRIVER_VERSION": str(driver)}
        result = warpgrade("grade", "student", "--json", "report.json", *words, cwd=course, env=env)
        return result, json.loads((course / "report.json").read_text())

    return call


def run_beside_full_marks(on_t4, files, *words):
    """The task's run on the GPU, once all else in its entry has proved to be as without a GPU."""
    result, report = on_t4(files, *words, "--html", "page.html")
    (task,), (without,) = report["tasks"], on_t4(files, *words, "--device", "cpu")[1]["tasks"]
    run = task.pop("older_gpu")
    assert (result.returncode, report["device"]) == (0, "cpu"), result.stdout
    assert task["score"] == task["max_score"]
    assert task | {"cached": True} == without | {"cached": True}
    return run, result.stdout


def test_a_gpu_that_fails_leaves_the_grade_alone(on_t4):
    run, printed = run_beside_full_marks(on_t4, solution())
    assert run["times"] == []
    assert run["note"].startswith("It could not be run there: the GPU failed: ")
    assert "The Tesla T4 (sm_75) is older than this assignment's target (sm_80)" in printed


@pytest.mark.own_cache
def test_a_time_and_a_wrong_result_are_shown_and_leave_the_grade_alone(on_t4, course):
    files = {"solve.cu": '#include "harness.hpp"\n' + solution()["solve.cu"]}
    run, printed = run_beside_full_marks(on_t4, files)
    assert run == {
        "gpu": "Tesla T4",
        "note": "",
        "times": [{"size": "n=4096", "ms": 1.5, "cut_short": False}],
    }
    assert "solve on the Tesla T4: It takes 1.5 ms at n=4096." in printed
    assert "for information only: It takes 1.5 ms at n=4096." in (course / "page.html").read_text()
    assert any(b".target sm_75" in built.read_bytes() for built in course.glob(".warpgrade/**/gpu_program"))

    # A single case has no timed size, and so is timed itself.
    run, _ = run_beside_full_marks(on_t4, files, "--case", "9")
    assert run["times"] == [{"size": "n=9", "ms": 1.5, "cut_short": False}]
    run, _ = run_beside_full_marks(on_t4, files, "--case", "7")
    assert run["times"] == []
    assert run["note"].startswith("It fails at n=7: on the GPU: y[0] is 99")


def test_a_solution_that_needs_the_target_gets_one_line(on_t4):
    run, printed = run_beside_full_marks(on_t4, solution(NEEDS_SM_80))
    assert run["times"] == []
    assert "solve on the Tesla T4: It does not compile for sm_75, so it was not run there.\n" in printed
    assert "ptxas" not in printed


def test_a_driver_that_is_too_old_for_the_nvcc_in_use_is_refused(on_t4, programs):
    version = subprocess.run([programs.nvcc, "--version"], capture_output=True, text=True).stdout
    major = int(version.partition("release ")[2].partition(".")[0])
    result, _ = on_t4(solution(), "--device", "gpu", driver=1000 * major - 10)
    assert result.returncode == 2
    assert f"is for CUDA {major - 1}, which is too old for the CUDA {major} compiler" in result.stderr
    result, _ = on_t4({"solve.cu": ""}, "--device", "gpu", driver=1000 * major)
    assert "Tesla T4" in result.stdout
