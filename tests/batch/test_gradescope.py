"""The zip's own run_autograder, with its own copy of the grader. benchmarks/gradescope.py tries setup.sh."""

import json
import os
import subprocess
import sys
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from small_course import AGAIN, HIDDEN_SIZE, NO_GUARD, PRYING, RIGHT, solution

from warpgrade.gradescope.autograder import turns
from warpgrade.gradescope.metadata import late_by
from warpgrade.late import LatePolicy

pytestmark = pytest.mark.xdist_group("class")

DUE = {"due_date": "2026-03-01T23:59:00.000000-08:00", "total_points": "15.0"}
ON_TIME = {"created_at": "2026-03-01T18:04:05.123456-08:00", "assignment": DUE, "users": []}
LATE = ON_TIME | {"created_at": "2026-03-03T10:59:00.000000-08:00"}


@pytest.fixture
def container(warpgrade, course, tmp_path):
    built = warpgrade("gradescope", "--out", tmp_path / "autograder.zip", "--assignment", course)
    assert built.returncode == 0, built.stderr
    with zipfile.ZipFile(tmp_path / "autograder.zip") as archive:
        archive.extractall(tmp_path / "autograder/source")
    return tmp_path / "autograder"


@pytest.fixture
def autograde(container, submission):
    def run(files, metadata=ON_TIME, **environment):
        submission(files).rename(container / "submission")
        (container / "submission_metadata.json").write_text(json.dumps(metadata))
        places = {"AUTOGRADER_DIR": str(container), "WARPGRADE_HOME": str(container / "source/warpgrade")}
        path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
        script = container / "source/run_autograder"
        subprocess.run(["bash", script], env=os.environ | places | path | environment, check=True)
        results = json.loads((container / "results/results.json").read_text(), parse_constant=pytest.fail)
        return results, {test["name"]: test for test in results["tests"]}

    return run


def test_the_scripts_lie_at_the_top_of_the_zip(container):
    with zipfile.ZipFile(container.with_name("autograder.zip")) as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.read(name).startswith(b"#!/bin/bash\n")
            assert archive.getinfo(name).external_attr >> 16 & 0o100
        assert {"Dockerfile", "course/secret.txt"} <= set(archive.namelist())


def test_points_findings_and_leaderboard(autograde):
    results, tests = autograde({"lab/twice (1).cu": NO_GUARD, "again.cu": AGAIN})
    assert results["score"] == sum(test.get("score", 0) for test in results["tests"]) == 8.75
    assert sum(test.get("max_score", 0) for test in results["tests"]) == 15
    assert [tests[f"twice: case n={n}"]["score"] for n in (256, 300)] == [3, 0]
    assert "twice.cu:4" in tests["twice: runtime error"]["output"]
    assert "modelled" in tests["twice: runtime"]["output"]
    assert "2 more points are for hidden cases" in results["output"]
    assert results["output_format"] == "text"
    assert [entry["name"] for entry in results["leaderboard"]] == ["Points shown"]


def test_what_students_see_does_not_depend_on_hidden_cases(autograde, container):
    def visible(results):
        shown = [test for test in results["tests"] if test.get("visibility", "visible") == "visible"]
        return shown, results["output"], results["leaderboard"]

    prying, tests = autograde({"twice.cu": PRYING}, LATE)
    (container / "submission").rename(container / "earlier")
    honest, _ = autograde({"twice.cu": RIGHT}, LATE)
    assert visible(prying) == visible(honest)
    assert (prying["score"], honest["score"]) == (6, 8)
    assert sum(test.get("score", 0) for test in prying["tests"]) == 6
    assert f"size {HIDDEN_SIZE}" not in json.dumps(prying)
    assert tests["twice: case hidden 1"]["visibility"] == "after_published"
    assert "2 days late, which costs 20%" in honest["output"]
    assert honest["leaderboard"][1]["order"] == "asc"


def test_the_deadline_leaves_points_open(autograde):
    asleep = "#include <unistd.h>\n" + solution(host="sleep(100);")
    results, tests = autograde({"twice.cu": asleep}, TIMEOUT_SECONDS="5")
    assert results["score"] == 0
    assert "not a zero" in results["output"]
    assert any("the grader ran out of time" in test["output"] for test in tests.values())
    assert any(test.get("tags") == ["needs-staff"] and "score" not in test for test in tests.values())


def test_a_slow_task_takes_no_time_from_the_others():
    needs, spent, finished = {"slow": 50, "hangs": 999, "quick": 5, "tiny": 1}, [], []
    for task, allowed in turns(list(needs), lambda: 160 - sum(spent)):
        spent.append(min(needs[task], allowed))
        finished += [task] * (needs[task] <= allowed)
    assert finished == ["quick", "tiny", "slow"]


def test_a_broken_image_still_leaves_results(autograde):
    results, tests = autograde({"twice.cu": RIGHT}, WARPGRADE_NVCC="/nonexistent/nvcc")
    assert "not a zero" in results["output"]
    assert [test["tags"] for test in tests.values()] == [["needs-staff"]]


def test_the_image_check_fails_on_a_faulty_reference(warpgrade, course):
    assert warpgrade("gradescope", "--check", "--assignment", course).returncode == 0
    (course / "reference/again/again.cu").write_text(solution("again", guard="true"))
    assert "full marks" in warpgrade("gradescope", "--check", "--assignment", course).stderr


def user(due):
    return {"id": 1, "assignment": {"due_date": due}}


@pytest.mark.parametrize(
    ("metadata", "hours"),
    [
        (LATE, 35),
        (LATE | {"users": [user("2026-03-03T08:59:00-08:00")]}, 2),
        (LATE | {"users": [user("2026-03-03T19:59:00Z"), {"id": 2}]}, -1),
        (LATE | {"users": [user("2026-02-28T23:59:00-08:00")]}, 35),
        ({"created_at": "2026-11-01T23:29:00-08:00", "users": [user("2026-10-31T23:59:00-07:00")]}, 23.5),
        ({"created_at": "2026-11-02T07:29:00Z", "users": [user("2026-10-31T23:59:00-07:00")]}, 23.5),
        ({"created_at": "2026-07-02T07:29:00Z", "users": [user("2026-06-30T23:59:00-07:00")]}, 24.5),
        ({"created_at": "2026-11-01T01:10:00-08:00", "users": [user("2026-11-01T01:50:00-07:00")]}, 1 / 3),
        (LATE | {"assignment": {"due_date": None}}, None),
        ([], None),
    ],
)
def test_lateness_takes_the_students_own_deadline(tmp_path, metadata, hours):
    (tmp_path / "metadata.json").write_text(json.dumps(metadata))
    assert late_by(tmp_path / "metadata.json", LatePolicy()) == (hours and timedelta(hours=hours))
