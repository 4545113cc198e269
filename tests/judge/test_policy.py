"""What a task lets a fault cost, what its rules can count, and how many elements may differ."""

import re

import pytest

from courses import DOUBLED, solution, vector_course

pytestmark = pytest.mark.xdist_group("policy")

# Right, but with a race. For 64 elements it has a barrier, 64 atomics, a 32-way conflict and a strided load.
RACY = solution(
    "__shared__ volatile float s[2048]; __shared__ int count; s[32 * (i % 64)] = x[i * 8 % n]; count = 0; "
    "__syncthreads(); atomicAdd(&count, i); s[1] = i; y[i] = 2 * x[i];"
)


def rule(measure, at_most):
    return f'[{{ finding = "performance", demand = "Less.", measure = "{measure}", at_most = "{at_most}" }}]'


@pytest.mark.parametrize(
    ("keys", "settings", "verdict", "score"),
    [
        ({}, "", "runtime_error", 0),
        ({"advice": '["race"]'}, "", "passed", 8),
        ({"advice": "[]"}, '[rules]\nadvice = ["race"]', "runtime_error", 0),
        ({"share_with_finding": 0.75}, "", "runtime_error", 6),
        ({"share_with_finding": 0.75, "rules": rule("atomics", 0)}, "", "runtime_error", 0),
        ({"share_with_finding": 0.75, "rules": rule("atomics", 0), "rule_cost": 0.5}, "", "runtime_error", 3),
        (
            {"advice": '["race"]', "rules": rule("atomics", "work"), "work": '"n - 1"', "rule_cost": 0.25},
            "",
            "rule_violation",
            6,
        ),
    ],
)
def test_a_task_sets_what_faults_cost(own_course, keys, settings, verdict, score):
    cases = f"[{{ n = 64, rules = {str('rules' in keys).lower()} }}]"
    task = own_course(vector_course(settings, cases=cases, **keys))(RACY)
    assert (task["verdict"], task["score"]) == (verdict, score)


def test_wrong_numbers_keep_no_share(own_course):
    oracle = DOUBLED.replace("2 * x[i]", "x.size > 64 ? 9 : 2 * x[i]")
    cases = "[{ n = 64 }, { n = 32, large = { n = 128 } }]"
    task = own_course(vector_course(oracle=oracle, cases=cases, share_with_finding=0.5))(RACY)
    assert [case["score"] for case in task["cases"]] == [2, 0]


@pytest.mark.parametrize(
    ("measure", "count"),
    [
        ("shared_atomics", 64),
        ("barriers", 1),
        ("bank_conflicts", 62),
        ("load_sectors_per_request", 6),
        ("store_sectors_per_request", 4),
    ],
)
def test_rules_name_what_the_model_counts(own_course, measure, count):
    course = vector_course(cases="[{ n = 64, rules = true }]", advice='["race"]', rules=rule(measure, 0))
    task = own_course(course)(RACY)
    assert (task["verdict"], task["score"]) == ("rule_violation", 0)
    assert float(re.search(r" is ([\d.]+),", task["summary"])[1]) == count


@pytest.mark.parametrize(
    ("own", "verdict"),
    [
        ("tolerance = { absolute = 1, outliers = 3 }", "passed"),
        ("tolerance = { absolute = 1 }, outliers = 2", "wrong_answer"),
        ("tolerance = { outliers = 3 }", "wrong_answer"),
        ("outliers = 3", "passed"),
        ("tolerance = { absolute = 50 }", "passed"),
    ],
)
def test_an_argument_has_its_own_tolerance_and_outliers(own_course, own, verdict):
    files = vector_course(
        output="uint8",
        tolerance="{ absolute = 1 }",
        oracle='for (auto& y : call.exact<unsigned char>("y")) y = 100;',
    )
    description = "reference/solve/task.toml"
    files[description] = files[description].replace('role = "output"', f'role = "output", {own}')
    task = own_course(files)(solution("y[i] = i < 3 ? 150 : 101;", type="unsigned char"))
    assert task["verdict"] == verdict


def test_an_element_that_was_never_written_is_no_outlier(own_course):
    task = own_course(vector_course(tolerance="{ outliers = 5 }"))(solution("if (i > 0) y[i] = 2 * x[i];"))
    assert (task["verdict"], task["findings"][0]["kind"]) == ("wrong_answer", "unwritten_output")


def test_each_workload_has_its_weight_and_values(own_course):
    timed = "[{ at = { n = 999 }, weight = 3 }, { at = { n = 999 }, values = { x = [5, 6] } }]"
    course = own_course(vector_course(timed=timed, points="{ public = 8, runtime = 4 }"))
    task = course(solution("y[i] = fminf(2 * x[i], 3);"))
    assert (task["verdict"], task["score"], task["runtime"]["max_points"]) == ("wrong_answer", 11, 4)
    assert task["cases"][-1]["name"] == "timed n=999 #2"
