"""Each key that bears on the comparison does what it says, or `verify` refuses it."""

import re

import pytest

from courses import copy_shipped_assignment, solution, vector_course
from warpgrade import assignment, grading

INFINITE = """const auto y = call.expected("y");
for (long i = 0; i < x.size; ++i) y.set(i, x[i] > 0 ? x[i] : INFINITY);"""
LARGE = "[{ n = 300 }, { n = 1, large = { n = 5000 } }]"


@pytest.mark.parametrize(
    ("value", "verdict"), [("INFINITY", "passed"), ("-INFINITY", "wrong_answer"), ("3e38f", "wrong_answer")]
)
def test_an_infinity_is_met_only_by_itself(own_course, value, verdict):
    graded = own_course(vector_course(oracle=INFINITE, tolerance="{ relative = 1e-5 }", cases=LARGE))
    task = graded(solution(f"y[i] = x[i] > 0 ? x[i] : n == 1 ? INFINITY : {value};"))
    assert [case["verdict"] for case in task["cases"]] == [verdict] * 2


@pytest.mark.parametrize("tolerance", ["{ absolute = 2 }", "{ relative = 0.025 }"])
def test_a_tolerance_holds_for_integers(own_course, tolerance):
    oracle = 'for (auto& y : call.exact<unsigned char>("y")) y = 100;'
    graded = own_course(vector_course(oracle=oracle, output="uint8", tolerance=tolerance, cases=LARGE))
    assert graded(solution("y[i] = 98 + i % 5;", type="unsigned char"))["verdict"] == "passed"
    findings = graded(solution("y[i] = 97;", type="unsigned char"))["findings"]
    assert "y[0] is 97, expected 100 within 2" in findings[-1]["message"]


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
@pytest.mark.parametrize(
    "kernel",
    [
        "y[i] += 2 * x[i];",
        "__shared__ volatile float s[256]; y[i] = s[threadIdx.x] + 2 * x[i];",
        "float sum; for (int k = 0; k < 1 + (n > 0); ++k) sum += x[i]; y[i] = sum;",
    ],
    ids=["output", "shared", "variable"],
)
@pytest.mark.long(except_every=3)
def test_an_uninitialised_read_as_advice_costs_nothing(own_course, kernel, device):
    timed = {"points": "{ public = 8, runtime = 2 }", "timed": "{ at = { n = 50000 }, full_marks_ratio = 2 }"}
    graded = own_course(vector_course('[rules]\nadvice = ["uninitialized_read"]', cases=LARGE, **timed))
    task = graded(solution(kernel), device=device)
    assert (task["verdict"], task["score"]) == ("passed", 10)
    assert [(each["kind"], each["severity"]) for each in task["findings"]] == [
        ("uninitialized_read", "advice")
    ]
    assert graded(solution(kernel + "y[i] += 1;"), device=device)["verdict"] == "wrong_answer"


def test_verify_refuses_keys_that_have_no_effect(submission, warpgrade):
    timed = '{ at = { n = 999 }, vendor = "absent.cu", peak_multiply_adds = 64 }'
    course = submission(vector_course(cases="[{ n = 300, rules = true }]", timed=timed))
    result = warpgrade("verify", "--seeds", 1, "--accept-stubs", cwd=course)
    assert result.returncode == 1
    for key in ("cases.rules", "timed.vendor", "timed.peak_multiply_adds"):
        assert re.search(rf"reference/solve/task.toml:\d+: {key}: ", result.stdout)
    assert "CPU-seconds for a grade: solve " in result.stdout


def test_verify_refuses_a_tolerance_that_tensor_cores_would_miss(programs, tmp_path):
    course = copy_shipped_assignment(tmp_path)

    def too_tight():
        grader = grading.Grader(assignment.load(course), programs)
        return grader.ask("tolerance", grading.Options(tasks=["hgemm"], device="cpu"))["tasks"][0][
            "too_tight_at"
        ]

    assert too_tight() == {}
    description = course / "reference/hgemm/task.toml"
    description.write_text(
        description.read_text().replace('role = "input",', 'role = "input", values = [0, 1],')
    )
    assert list(too_tight()) == ["32x32x2064"]
