"""Solutions whose fault or cost shows only at a large size get one grade on either device.

They are model-written and model-labelled. `runtime_points_on_h100` were measured.
"""

import csv
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
ROWS = list(csv.DictReader((FOLDER / "expected.tsv").read_text().splitlines(), delimiter="\t"))


def correctness_points(task):
    return sum(case["score"] for case in task["cases"])


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("row", ROWS, ids=[row["case"] for row in ROWS])
@pytest.mark.long(except_every=5)
def test_solution_gets_its_grade(grade, row, device):
    (task,) = grade(FOLDER / row["case"], "--task", row["task"], device=device)["tasks"]

    assert task["verdict"] in row["verdict"].split("|"), task["summary"]
    assert task["open_points"] == 0
    assert correctness_points(task) == pytest.approx(float(row["correctness_points"]), abs=0.01)
    if row["finding"] != "-":
        assert row["finding"] in {each["kind"] for each in task["findings"] if each["severity"] == "error"}
    if row["runtime_points_on_h100"] != "-":
        measured = float(row["runtime_points_on_h100"])
        assert task["runtime"]["points"] == pytest.approx(measured, abs=task["runtime_max_points"] / 10)
        assert task["findings"][0]["line"] == int(row["line"])
