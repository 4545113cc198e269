"""A task is data and a small oracle: what a description can say, and how mistakes in one are told."""

import re

import pytest

from warpgrade import assignment, grading
from warpgrade.errors import WarpgradeError

DESCRIPTION = """\
format = 1
title = "Scale in place, and find a largest key"
file = "mixed.cu"
function = "mixed"
points = { public = 3 }
arguments = [
  { name = "y", type = "double", role = "inout", shape = ["n"] },
  { name = "factor", type = "float" },
  { name = "keys", type = "uint8", role = "input", shape = [2, "ceil(n / 2)"], values = [0, 3] },
  { name = "where", type = "int64", role = "output", shape = [1], pointers = "host" },
  { name = "n", type = "size_t", max = 1000 },
]
tolerance = { relative = "2^-52" }
data = { fields = ["n", "factor", "y", "keys"] }
cases = [{ n = 33, rules = true, factor = -0.5 }, { n = 1, factor = 2 }, { data = "data/three.in" }]

[[rules]]
finding = "missing_instruction"
demand = "Load before you store."
instructions = ["ld.global*f64", "st.global*f64"]
"""

ORACLE = """\
#include <warpgrade/oracle.hpp>
void warpgrade::prepare(Call& call) { call.input<unsigned char>("keys")[0] = 3; }
void warpgrade::oracle(Call& call) {
  const auto y = call.input<double>("y");
  for (long i = 0; i < y.size; ++i) call.expected("y").set(i, y[i] * call.real("factor"));
}
void warpgrade::compare(Call& call) {
  const auto keys = call.input<unsigned char>("keys");
  const long where = call.actual<long>("where")[0];
  if (where < 0 || where >= keys.size || keys[where] != 3) call.reject("where", 0, "no largest key is there");
}
"""

SOLUTION = """\
__global__ void scale(double *y, float factor) { y[threadIdx.x] *= factor; }
void mixed(double *y, float factor, const unsigned char *keys, long long *where, size_t n) {
  scale<<<1, n>>>(y, factor);
  unsigned char copy[64];
  cudaMemcpy(copy, keys, n, cudaMemcpyDeviceToHost);
  for (size_t i = 0; i < n; ++i) if (copy[i] == 3) *where = n == 1 ? 7 : i;
}
"""


@pytest.fixture
def grader(programs, submission):
    def make(description=DESCRIPTION, oracle=ORACLE):
        files = {
            "assignment.toml": 'format = 1\ntitle = "Own"\ntasks = ["mixed"]\n',
            "reference/mixed/task.toml": description,
            "reference/mixed/oracle.cpp": oracle,
            "data/three.in": "3\n1.5\n0.25 -1e-3 7\n1 3\n0 0\n",
        }
        return grading.Grader(assignment.load(submission(files)), programs)

    return make


@pytest.mark.parametrize("device", ["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def test_every_kind_of_argument_and_a_comparison_of_its_own(grader, submission, device):
    (task,) = grader().grade(submission({"mixed.cu": SOLUTION}), grading.Options(device=device))["tasks"]
    assert [(case["name"], case["detail"]) for case in task["cases"]] == [
        ("factor=-0.5,n=33", ""),
        ("factor=2,n=1", "where[0]: no largest key is there"),
        ("three.in", ""),
    ]
    assert (task["verdict"], task["score"]) == ("wrong_answer", 2)


def test_instructions_are_demanded_in_order(grader, submission):
    backwards = DESCRIPTION.replace('"ld.global*f64", "st.global*f64"', '"st.global*f64", "ld.global*f64"')
    report = grader(backwards).grade(submission({"mixed.cu": SOLUTION}), grading.Options(device="cpu"))
    (task,) = report["tasks"]
    assert (task["verdict"], task["score"]) == ("wrong_answer", 0)
    assert "ld.global*f64 was executed after st.global*f64" in task["findings"][0]["message"]


def test_a_faulty_oracle_is_no_zero(grader, submission):
    faulty = grader(oracle=ORACLE.replace('input<double>("y")', 'input<float>("y")'))
    (task,) = faulty.grade(submission({"mixed.cu": SOLUTION}), grading.Options(device="cpu"))["tasks"]
    assert (task["verdict"], task["open_points"]) == ("not_graded", 3)
    assert '"y" holds double, not float' in task["summary"]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("title =", "titel =", 'titel: unknown key\n  Did you mean "title"?'),
        ("format = 1", "format = 2", "format: this version of warpgrade reads format 1 only"),
        ('"uint8"', '"byte"', 'arguments[2].type: "byte" is not known here'),
        ("ceil(n / 2)", "m", 'arguments[2].shape: unknown name "m"'),
        ("ceil(n / 2)", "n / 2", 'cases[0]: "n / 2" of keys comes to 16.5'),
        ("[0, 3]", "[0, 300]", "arguments[2].values: this is not a range of uint8 values"),
        ("n = 1,", "n = 1001,", "cases[1].n: n may be 1000 at most"),
        ("n = 1,", "", "cases[1].n: this key is missing"),
        ("public = 3", 'public = "3"', 'points.public: "3" is of the wrong type'),
        ("public = 3", "public = 3, runtime = 1", "points.runtime: the task is not timed"),
        ("three.in", "four.in", "cases[2].data: there is no such file"),
        ('"y", "keys"]', '"y"]', "data.fields: this does not match the arguments"),
        (" rules = true,", "", "rules: the rules are not checked on any case"),
        ('tolerance = { relative = "2^-52" }', "", "tolerance: a floating-point output needs a tolerance"),
    ],
)
def test_a_mistake_is_told_with_its_file_line_and_key(grader, old, new, message):
    assert old in DESCRIPTION
    with pytest.raises(WarpgradeError) as raised:
        grader(DESCRIPTION.replace(old, new)).outline()
    line = "" if message.startswith("tolerance: a floating") else r":\d+"  # A key that is absent has none.
    assert re.search(rf"reference/mixed/task.toml{line}: {re.escape(message)}", str(raised.value))
