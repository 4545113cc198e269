"""Each kind of advice about speed is given where it helps, and its cure lowers the time.

cures.tsv has two rows for each: a program that gets the advice, and the same with the cure applied.
`ms` was measured on an H100, by benchmarks/kernels/gpu_times.py.
"""

import csv
import functools
import json
from itertools import groupby
from pathlib import Path

import pytest

ROWS = list(csv.DictReader(Path(__file__).with_name("cures.tsv").read_text().splitlines(), delimiter="\t"))
CURES = {cure: list(rows) for cure, rows in groupby(ROWS, lambda row: row["cure"])}
FILES = {"rmm": "gpu_thread.h", "hgemm": "hgemm.cu", "sgemm_fast": "sgemm_fast.cu"}
# From a plain tiled product on, each starts where the one before ended.
JOURNEY = ["register_tile", "shorter_runs", "transposed_tile", "wide_copies", "unrolled_arithmetic"]

pytestmark = pytest.mark.xdist_group("advice")


@pytest.fixture(scope="module")
def profile(warpgrade, root, tmp_path_factory):
    @functools.cache
    def of(file, task, defines):
        folder = tmp_path_factory.mktemp("advice")
        macros = "".join(f"#define {define.replace('=', ' ')}\n" for define in defines.split())
        (folder / FILES[task]).write_text(macros + (root / file).read_text())
        output = ("--json", folder / "profile.json", "--html", folder / "profile.html")
        result = warpgrade("profile", folder, "--task", task, "--quick", *output)
        assert result.returncode == 0, result.stderr
        return json.loads((folder / "profile.json").read_text())

    return lambda row: of(row["file"], row["function"], row["defines"])


@pytest.mark.parametrize("cure", CURES)
@pytest.mark.long(except_every=16)
def test_the_cure_is_offered_and_helps(profile, cure):
    before, after = CURES[cure]
    assert any(before["advice"] in finding["cure"] for finding in profile(before)["advice"])
    assert profile(after)["ms"] < 0.99 * profile(before)["ms"]
    assert float(after["ms"]) < float(before["ms"])


@pytest.mark.long
def test_a_cure_that_would_do_harm_is_not_offered(profile):
    (only,) = profile(CURES["widen"][0])["advice"]
    assert "touches 2 sectors of A per load" in only["message"]
    assert "swap" not in only["cure"]
    (only,) = profile(CURES["pairs"][0])["advice"]
    assert "read b 2 elements apart" in only["message"]
    assert not any("rows of right" in each["cure"] for each in profile(CURES["shorter_runs"][0])["advice"])


def test_advice_alone_leads_from_a_tiled_product_to_near_the_reference(profile):
    steps = [CURES[cure] for cure in JOURNEY]
    assert [before["defines"] for before, _ in steps[1:]] == [after["defines"] for _, after in steps[:-1]]
    first, last = profile(steps[0][0]), profile(steps[-1][1])
    assert first["ms"] > 5 * first["reference_ms"]
    assert last["ms"] < 1.25 * last["reference_ms"]
