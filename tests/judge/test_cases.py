"""The shipped cases include the sizes at which a path for whole tiles is most often taken by mistake."""

import pytest

SGEMM_MISTAKES = {
    "M unchecked": lambda m, n, k: m % 16 and n % 256 == 0 and k % 32 == 0,
    "N unchecked": lambda m, n, k: m % 128 == 0 and n % 2 and k % 32 == 0,
    "K unchecked": lambda m, n, k: m % 128 == n % 128 == 0 and k % 2,
    "K checked for float4 alone": lambda m, n, k: m % 128 == n % 128 == 0 and k % 8 == 4,
    "an odd number of steps of 8": lambda m, n, k: m % 128 == n % 128 == 0 and k % 16 == 8,
    "an odd number of steps of 16": lambda m, n, k: m % 128 == n % 128 == 0 and k % 32 == 16,
    "M and N swapped": lambda m, n, k: m % 128 == n % 128 == k % 32 == 0 and m != n,
}
HGEMM_MISTAKES = {
    "M unchecked": lambda m, n, k: m % 32 and n % 128 == k % 64 == 0,
    "N unchecked": lambda m, n, k: n % 32 and m % 128 == k % 64 == 0,
    "K unchecked": lambda m, n, k: k % 32 and m % 256 == n % 256 == 0,
    "M and N swapped": SGEMM_MISTAKES["M and N swapped"],
}


@pytest.mark.parametrize(
    ("name", "mistakes"),
    [("sgemm_tiled", SGEMM_MISTAKES), ("sgemm_fast", SGEMM_MISTAKES), ("hgemm", HGEMM_MISTAKES)],
)
def test_a_public_case_exposes_each_mistake(grade, submission, name, mistakes):
    (task,) = grade(submission({}), "--task", name)["tasks"]
    sizes = [tuple(map(int, case["name"].split("x"))) for case in task["cases"] if not case["hidden"]]
    assert [mistake for mistake, shows in mistakes.items() if not any(shows(*size) for size in sizes)] == []
