"""Every sample submission gets its verdict, finding and line, on either device."""

import csv
from pathlib import Path

import pytest

FOLDER = Path(__file__).parent
ROWS = list(csv.DictReader((FOLDER / "expected.tsv").read_text().splitlines(), delimiter="\t"))


def test_every_sample_is_listed():
    folders = {path.parent.name for path in FOLDER.glob("*/*") if path.suffix in (".cu", ".h")}
    assert folders == {row["case"] for row in ROWS}


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize("row", ROWS, ids=[row["case"] for row in ROWS])
@pytest.mark.long(except_every=6)
def test_sample_gets_its_verdict(grade, small_sizes, row, device):
    sizes = small_sizes if device == "cpu" else ()  # A machine with a GPU has the cores for the full ones.
    (task,) = grade(FOLDER / row["case"], "--task", row["task"], *sizes, device=device)["tasks"]

    assert task["verdict"] in row["verdict"].split("|"), task["summary"]
    assert task["open_points"] == 0, task["runtime_note"]
    assert not task["provisional"]
    if task["verdict"] == "passed":
        assert all(case["score"] == case["max_score"] for case in task["cases"])
        assert (task["runtime"] is not None) == (task["runtime_max_points"] > 0), task["runtime_note"]
    elif task["verdict"] in ("compile_error", "rule_violation"):
        assert task["score"] == 0
    else:
        assert task["score"] < task["max_score"]

    if row["finding"] != "-":
        severity = "advice" if task["verdict"] == "passed" else "error"
        kinds = row["finding"].split("|")
        found = [each for each in task["findings"] if each["kind"] in kinds and each["severity"] == severity]
        assert found, task["findings"]
        named = {str(place["line"]) for each in found for place in (each, *each["notes"])}
        assert row["lines"] == "-" or named & set(row["lines"].split(",")), found
