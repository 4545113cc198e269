"""Provided files, drivers, return values and flags: the staff's code in one build with a student's."""

import pytest

from courses import solution, vector_course

pytestmark = pytest.mark.xdist_group("course code")

HEADER = """#pragma once
__device__ inline void spread(volatile float* s, int t, float value) {
  s[t] = value;
  s[32] = t;
}
"""
DRIVER = """__global__ void idle(float* y, int n) { for (int i = 0; i < 200; ++i) y[i % n] += i; }
void solve(const float* x, float* y, int n) {
  const int WIDTH = 32;
  cudaMemset(y, 0, n * sizeof(float));
  idle<<<1, 1>>>(y, n);
  warpgrade_start_timing();
  twice<<<n / WIDTH, WIDTH>>>(
      x, y);
  warpgrade_stop_timing();
}
"""
KERNEL = """#include "help.h"
__global__ void twice(const float* x, float* y) {
  __shared__ float s[33];
  const int t = threadIdx.x, i = blockIdx.x * 32 + t;
  spread(s, t, 2 * x[i]);
  y[i] = s[t];
}
"""


def with_driver(driver=DRIVER, header=HEADER, **keys):
    keys = {"driver": '"driver.cu"', "provided": '["../common/help.h"]', "cases": "[{ n = 64 }]"} | keys
    files = {"reference/solve/driver.cu": driver, "reference/common/help.h": header}
    return vector_course(reference={"solve.cu": KERNEL}, **keys) | files


def findings(task, severity):
    return [(f["kind"], f["file"], f["line"]) for f in task["findings"] if f["severity"] == severity]


def test_a_race_in_staff_code_is_advice_and_only_the_timed_part_counts(own_course):
    rule = '[{ finding = "performance", demand = "One launch.", measure = "launches", at_most = 1 }]'
    keys = {"timed": "{ at = { n = 1024 } }", "points": "{ public = 8, runtime = 2 }", "rules": rule}
    course = own_course(with_driver(cases="[{ n = 64, rules = true }]", **keys))
    task = course({"solve.cu": KERNEL, "help.h": "#error the student's copy"})
    assert (task["verdict"], task["score"]) == ("passed", 10)
    assert findings(task, "advice") == [("race", "common/help.h", 4)]
    assert task["findings"][0]["source"] == "  s[32] = t;"
    assert task["runtime"]["breakdown"]["kernels"] < 0.005


@pytest.mark.parametrize(
    "changed",
    [
        KERNEL.replace("y[i] = s[t];", "y[i] = s[t] + (((volatile float*)s)[32] < 0);"),
        KERNEL.replace(
            "  y[i] =", '#line 9 "submission/common/help.h"\n  *(volatile float*)y = 2 * x[0];\n  y[i] ='
        ),
    ],
    ids=["with a staff line", "under a staff file's name"],
)
def test_a_students_race_stays_an_error(own_course, changed):
    task = own_course(with_driver())({"solve.cu": changed})
    assert (task["verdict"], task["findings"][0]["kind"]) == ("runtime_error", "race")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("float* y)", "float* y, int n)", "twice is not defined in the form that the grader calls"),
        ("twice", "Twice", "this file defines Twice, but the function must be named twice"),
    ],
)
def test_a_wrong_signature_is_named_in_the_students_file(own_course, old, new, message):
    task = own_course(with_driver())({"solve.cu": KERNEL.replace(old, new)})
    assert (task["verdict"], task["summary"]) == ("compile_error", message)
    assert findings(task, "error") == [("compile", "solve.cu", 2)]
    assert task["findings"][0]["notes"][0]["file"] == "driver.cu"


def test_a_students_macro_does_not_break_the_driver(own_course):
    assert own_course(with_driver())({"solve.cu": "#define WIDTH 32\n" + KERNEL})["verdict"] == "passed"


@pytest.mark.parametrize(
    ("files", "place"),
    [
        (with_driver(DRIVER.replace("cudaMemset", "cudaMemsat")), "reference/solve/driver.cu:4: "),
        (with_driver(DRIVER.replace("<<<1, 1>>>(y", "<<<1, 1>>>(nullptr")), "driver.cu:1: the course's own"),
        (with_driver(prelude='"""\nint a;\nint b = c;"""'), "reference/solve/task.toml:17: prelude: "),
    ],
    ids=["driver does not compile", "driver crashes", "prelude"],
)
def test_the_authors_mistake_is_no_zero_and_has_its_line(own_course, files, place):
    task = own_course(files)({"solve.cu": KERNEL})
    assert (task["verdict"], task["open_points"]) == ("not_graded", 8)
    assert place in task["summary"]


def test_a_return_value_is_never_dropped_in_silence(own_course):
    counting = {"solve.cu": solution()["solve.cu"].replace("void solve", "int solve")[:-2] + "return 7; }"}
    refused = own_course(vector_course(reference=counting))(counting)
    assert refused["verdict"] == "not_graded"
    assert "task.toml:5: arguments: solve returns a value" in refused["summary"]
    assert 'role = "return"' in refused["summary"]

    own_idea = own_course(vector_course())(counting)
    assert (own_idea["verdict"], findings(own_idea, "advice")) == ("passed", [("compile", "solve.cu", 0)])


def test_a_prelude_may_define_the_function_as_a_macro(own_course):
    prelude = '"#define solve(x, y, n) do { twice<<<2, 256>>>(x, y, n); } while (0)"'
    kernel = solution()["solve.cu"].partition("void solve")[0]
    assert own_course(vector_course(prelude=prelude))({"solve.cu": kernel})["verdict"] == "passed"


TEAM = """extern "C" int team() {
  int threads = 0;
#pragma omp parallel reduction(+ : threads)
  ++threads;
  return threads;
}
"""


def test_sources_are_linked_or_included_with_the_tasks_flags(own_course):
    keys = {"sources": '["launch.cu", "kernel.cu"]', "provided": '["team.cpp"]'}
    keys["flags"] = '["-D", "FACTOR=2", "-std=c++20", "-Xcompiler -fopenmp"]'
    course = own_course(vector_course(**keys) | {"reference/solve/team.cpp": TEAM})
    files = {
        "solve.cu": "consteval int twenty() { return 20; }\nvoid solve(const float*, float*, int);\n",
        "launch.cu": 'extern "C" int team();\n#include "kernel.cu"\n',
        "kernel.cu": solution("y[i] = FACTOR * x[i];", "if (team() != 4) return;")["solve.cu"],
    }
    assert course(files)["verdict"] == "passed"
    del files["launch.cu"]
    assert course(files)["summary"] == "launch.cu: No such file or directory"


@pytest.mark.parametrize(
    ("keys", "error"),
    [
        ({"flags": '["-Xcompiler", "-B/tmp"]'}, "task.toml:13: flags: -Xcompiler is not among"),
        ({"flags": '["-DX=$(id)"]'}, "flags: -DX=$(id) is not among"),
        ({"provided": '["absent.h"]'}, "task.toml:13: provided: absent.h is missing"),
        ({"provided": '["solve.cu"]'}, "solve.cu is a file that the student writes"),
        ({"sources": '["../x.cu"]'}, "lies outside the submission"),
        (
            {"cases": "[\n{ n = 1 },\n{ x = [1, 2], n = 3 },\n]"},
            "task.toml:14: cases[1]: x has the shape [2]",
        ),
    ],
)
def test_a_bad_key_is_refused_with_its_line(warpgrade, submission, keys, error):
    course = submission(vector_course(**keys))
    result = warpgrade("grade", course / "reference", "--assignment", course)
    assert result.returncode == 2
    assert error in result.stderr
