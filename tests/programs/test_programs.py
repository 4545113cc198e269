"""Stand-alone programs, as data, on the CPU device with its checks on.

correct/NAME.cu must print NAME.out, which a GPU printed, and have no finding.
faulty/NAME.cu runs once for each SCENARIO(name) in it. A comment says what the next line of code must get:

    // expect SCENARIO...: KIND[|KIND] [advice|any] [anywhere]

The severity is "error" unless stated. One finding must name all the lines marked for its scenario, except
where the line is left open by "anywhere".
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from stand_alone import run_program

HERE = Path(__file__).parent
SLOW_TO_COMPILE = {"cub", "thrust"}
MARK = re.compile(r"\s*// expect ([\w ]+): ([\w|]+)(?: (advice|any)\b)?( anywhere)?$")


@dataclass
class Expectation:
    kinds: list
    severity: str
    lines: set = field(default_factory=set)

    def is_met_by(self, finding, file):
        places = [finding, *finding["notes"]]
        return (
            finding["kind"] in self.kinds
            and self.severity in ("any", finding["severity"])
            and self.lines <= {place["line"] for place in places if place["file"] == file}
        )


def scenarios(source):
    text = source.read_text()
    expected, waiting = {}, []
    for number, line in enumerate(text.splitlines(), 1):
        if mark := MARK.match(line):
            for name in mark[1].split():
                expected.setdefault(name, Expectation(mark[2].split("|"), mark[3] or "error"))
                waiting += [] if mark[4] else [expected[name]]
        else:
            while waiting:
                waiting.pop().lines.add(number)
    assert set(expected) == set(re.findall(r"SCENARIO\((\w+)\)", text))
    one_build = pytest.mark.xdist_group(source.stem)
    return [pytest.param(source, *item, id=item[0], marks=one_build) for item in expected.items()]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


def correct_program(source):
    return pytest.param(source, id=source.stem, marks=[pytest.mark.long] * (source.stem in SLOW_TO_COMPILE))


@pytest.mark.parametrize("source", [*map(correct_program, sorted(HERE.glob("correct/*.cu")))])
def test_correct_program_is_right_and_silent(programs, cache, source):
    run = run_program(programs, cache, source)
    assert [finding for finding in run.findings if finding["kind"] != "performance"] == []
    assert run.stdout.splitlines() == source.with_suffix(".out").read_text().splitlines(), run.stderr
    assert run.code == 0


@pytest.mark.parametrize(
    ("source", "name", "expected"),
    [case for path in sorted(HERE.glob("faulty/*.cu")) for case in scenarios(path)],
)
def test_fault_is_found_on_its_line(programs, cache, source, name, expected):
    run = run_program(programs, cache, source, name)
    met = [finding for finding in run.findings if expected.is_met_by(finding, source.name)]
    assert len(met) == 1, (expected, run)
    assert met[0]["message"]
    assert met[0]["cure"], "each finding says what to do"
    errors = [finding for finding in run.findings if finding["severity"] == "error"]
    assert {finding["kind"] for finding in errors} <= set(expected.kinds)
    assert (run.code != 0) == bool(errors)
