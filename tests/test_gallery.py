"""examples/gallery, from `verify` to a handout, a class and Gradescope. One cache serves all of it."""

import csv
import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from warpgrade import assignment, layout

pytestmark = [pytest.mark.long, pytest.mark.xdist_group("gallery")]

GALLERY = layout.SOURCE / "examples/gallery"
COURSE = assignment.load(GALLERY)
DEVICES = ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)]
# For each sample: its task's verdict is its folder's name. These are the task and its first finding.
FAULTS = {
    "scan_lacks_a_barrier": ("scan", "race"),
    "count_misses_the_last": ("compact", "mismatch"),
    "thread_per_disc": ("render", "race"),
    "equalise_leaves_out_own_level": ("equalise", "mismatch"),
    "spmv_skips_empty_rows": ("spmv", "unwritten_output"),
    "blur_reads_past_the_edge": ("blur", "out_of_bounds"),
    "softmax_overflows": ("attention", "mismatch"),
}


@pytest.fixture(scope="module")
def gallery(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WARPGRADE_CACHE", str(folder / "cache"))
        yield shutil.copytree(GALLERY, folder / "course", ignore=shutil.ignore_patterns(".*", "secret.txt"))


def solve_in(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, task in COURSE.tasks.items():
        for file in task.student_files:
            shutil.copy(COURSE.solution(name).parent / file, folder)
    return folder


def test_it_is_sound(warpgrade, gallery):
    result = warpgrade("verify", "--seeds", "1", cwd=gallery)
    assert result.returncode == 0, result.stdout + result.stderr
    assert f"{len(FAULTS)} samples get the verdict" in result.stdout


def test_no_task_takes_over_60_lines_beside_its_solution():
    for task in COURSE.tasks.values():
        own = [
            file for file in task.folder.iterdir() if file.is_file() and file.name not in task.student_files
        ]
        lines = [line for file in own for line in file.read_text().split("\n")]
        assert sum(map(bool, lines)) <= 60, task.folder.name


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("sample", FAULTS)
def test_a_sample_gets_its_verdict(grade, gallery, sample, device):
    (folder,) = gallery.glob(f"samples/*/{sample}")
    name, kind = FAULTS[sample]
    (task,) = grade(folder, "--task", name, "--runtime", "model", device=device, cwd=gallery)["tasks"]
    assert (task["verdict"], task["findings"][0]["kind"]) == (folder.parent.name, kind), task["summary"]


@pytest.mark.parametrize("device", DEVICES)
def test_a_student_earns_all_with_the_handout_alone(warpgrade, gallery, tmp_path, device):
    written = warpgrade("handout", "--out", tmp_path / "handout", cwd=gallery)
    assert written.returncode == 0, written.stderr
    handout = tmp_path / "handout"
    names = {path.name for path in (handout / "reference").rglob("*")}
    assert {"driver.cu", "oracle.py", "renderer.h"} <= names
    assert not names & {"hidden.toml", "levels.cu", "scan.cu", "renderer.cu"}
    # The staff's header is laid over whatever a student makes of it.
    assert "class Renderer" in (handout / "student/renderer.h").read_text()
    (solve_in(handout / "student") / "renderer.h").write_text("#error mine")

    words = [sys.executable, "run_grader.py", "grade", "student", "--device", device, "--json", "report.json"]
    graded = subprocess.run(words, cwd=handout, capture_output=True, text=True)
    assert graded.returncode == 0, graded.stdout + graded.stderr
    tasks = {task["name"]: task for task in json.loads((handout / "report.json").read_text())["tasks"]}
    assert {(task["verdict"], task["device"]) for task in tasks.values()} == {("passed", device)}
    assert [workload["max_points"] for workload in tasks["render"]["runtime"]["workloads"]] == [3, 1]
    if device == "cpu":
        assert sum(task["score"] + task["hidden_points"] for task in tasks.values()) == pytest.approx(
            70, abs=0.5
        )


@pytest.mark.gpu
def test_a_gpu_measures_timed_parts_and_programs(grade, gallery):
    tasks = grade(gallery / "reference", device="gpu", cwd=gallery)["tasks"]
    assert {(task["verdict"], task["device"]) for task in tasks} == {("passed", "gpu")}
    timed = {task["name"]: task for task in tasks if task["runtime_max_points"]}
    for task in timed.values():
        assert task["runtime"] and task["runtime"]["source"] == "measured", task["runtime_note"]
    # Its allocations alone, which lie outside the timed part, take longer.
    assert timed["render"]["runtime"]["ms"] < 0.1


def test_a_class_is_graded(warpgrade, gallery, tmp_path):
    solve_in(tmp_path / "class/ann")
    (tmp_path / "class/bob").mkdir()
    solved, stub = (gallery / "reference/scan/scan.cu").read_text(), (gallery / "student/scan.cu").read_text()
    half_done = solved[: solved.index("__global__ void flag_positive")] + stub[stub.index("int compact") :]
    (tmp_path / "class/bob/scan.cu").write_text(half_done)
    result = warpgrade("batch", tmp_path / "class", "--out", tmp_path / "out", "--device", "cpu", cwd=gallery)
    assert result.returncode == 0, result.stdout + result.stderr
    with (tmp_path / "out/grades.csv").open(encoding="utf-8-sig") as file:
        scores = {row["id"]: float(row["score"]) for row in csv.DictReader(file)}
    assert scores == {"ann": pytest.approx(70, abs=0.5), "bob": 10}

    report = tmp_path / "bob.json"
    warpgrade("grade", tmp_path / "class/bob", "--device", "cpu", "--json", report, cwd=gallery)
    scan, compact = json.loads(report.read_text())["tasks"][:2]
    assert (scan["verdict"], compact["verdict"]) == ("passed", "not_started")


def test_gradescope_grades_it_from_the_zip_alone(warpgrade, gallery, tmp_path):
    built = warpgrade("gradescope", "--out", tmp_path / "autograder.zip", cwd=gallery)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(tmp_path / "source")
    solve_in(tmp_path / "submission")
    (tmp_path / "submission_metadata.json").write_text("{}")
    environment = {
        "AUTOGRADER_DIR": str(tmp_path),
        "WARPGRADE_HOME": str(tmp_path / "source/warpgrade"),
        "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
    }
    subprocess.run(["bash", tmp_path / "source/run_autograder"], env=os.environ | environment, check=True)
    results = json.loads((tmp_path / "results/results.json").read_text())
    assert results["score"] == pytest.approx(70, abs=0.5)
    assert sum(test.get("max_score", 0) for test in results["tests"]) == pytest.approx(70, abs=0.01)
    assert "render: runtime at snow,count=256,side=128" in {test["name"] for test in results["tests"]}
