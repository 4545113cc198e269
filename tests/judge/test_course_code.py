"""Provided files, drivers, return values and flags: the staff's code in one build with a student's."""

import pytest

from courses import DOUBLED, solution, vector_course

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


SIZED_BY_STUDENT = """struct Shape { int count; };
static int rounded_up(int n, int by) { return (n + by - 1) / by; }
void launch(const float* x, float* y, int N) {
  const int blocks = rounded_up(N, BLOCK_SIZE);
  twice<<<blocks, BLOCK_SIZE>>>(x, y, Shape{N}.count);
}
"""


@pytest.mark.parametrize(
    "own_names",
    [
        "#define blocks 16\n#define count 3\n#define BLOCK_SIZE 64",
        "#define count 8\n#define N count\n#define BLOCK_SIZE (N * N)",
        "#include <future>\nusing namespace std;\nconst int BLOCK_SIZE = 32;",
        "const int launch = 1, BLOCK_SIZE = 32;\nstruct Shape {};\nint rounded_up(int, int) { return 0; }",
        "float rounded_up(int, int) { return 0; }\nnamespace own { struct Shape {}; }\nusing namespace own;\n"
        "#define BLOCK_SIZE 32",
    ],
    ids=["macros beside a needed one", "a macro in a needed one", "std::launch", "global names", "overloads"],
)
@pytest.mark.long(except_every=3)
def test_a_students_names_do_not_break_the_driver(own_course, own_names):
    kernel = "\n" + solution()["solve.cu"].partition("void solve")[0].replace("256", "BLOCK_SIZE")
    files = vector_course(reference={"solve.cu": "#define BLOCK_SIZE 64" + kernel}, driver='"driver.cu"')
    description = files["reference/solve/task.toml"].replace('function = "solve"', 'function = "launch"')
    files |= {"reference/solve/task.toml": description, "reference/solve/driver.cu": SIZED_BY_STUDENT}
    assert own_course(files)({"solve.cu": own_names + kernel})["verdict"] == "passed"


def test_a_students_macro_does_not_break_a_header_that_the_driver_includes(own_course):
    course = own_course(with_driver("#include <chrono>\n" + DRIVER))
    assert course({"solve.cu": "#define max(a, b) ((a) > (b) ? (a) : (b))\n" + KERNEL})["verdict"] == "passed"


def test_the_tasks_function_is_not_mistaken_for_the_standard_librarys(own_course):
    files = vector_course()
    description = files["reference/solve/task.toml"].replace('function = "solve"', 'function = "reduce"')
    source = "#include <numeric>\nusing namespace std;\n" + solution()["solve.cu"].replace("solve", "reduce")
    course = own_course(files | {"reference/solve/task.toml": description})
    assert course({"solve.cu": source})["verdict"] == "passed"


def test_a_missing_brace_is_named_and_not_its_echo_in_the_driver(own_course):
    task = own_course(with_driver("#include <cstdint>\n" + DRIVER))({"solve.cu": KERNEL.rstrip("}\n")})
    assert task["summary"] == "the file ends with a { still open"


ACCESSORS = """#pragma once
__device__ inline float get(const float* x, int i) { return x[i]; }
__device__ inline void put(float* y, int i, float value) { y[i] = value; }
__device__ inline void spread(float* s, int t) { put(s, 0, t); __syncwarp(); put(s, 1, get(s, 0)); }
inline void copy(float* to, const float* from, int n) { cudaMemcpy(to, from, 4 * n, cudaMemcpyDefault); }
"""
THROUGH_ACCESSORS = """#include "access.h"
__global__ void twice(const float* x, float* y, int n) {
  __shared__ float s[64];
  const int i = threadIdx.x;
  put(s, i, i < n ? get(x, i) : 0);
  __syncthreads();
  if (63 - i < n) put(y, 63 - i, 2 * get(s, 63 - i));
}
void solve(const float* x, float* y, int n) {
  twice<<<1, 64>>>(x, y, n);
}
"""


def with_accessors():
    keys = {"provided": '["access.h"]', "cases": "[{ n = 50 }]"}
    files = vector_course(reference={"solve.cu": THROUGH_ACCESSORS}, **keys)
    return files | {"reference/solve/access.h": ACCESSORS}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("i < n ? get(x, i) : 0", "get(x, i)", ("out_of_bounds", "access.h", 2)),
        (
            "put(s, i, i < n ? get(x, i) : 0);",
            "put(s, i, 0); put(s, i ^ 1, (i ^ 1) < n ? get(x, i ^ 1) : 0);",
            ("race", "access.h", 3),
        ),
    ],
    ids=["no guard", "no barrier"],
)
def test_a_fault_that_the_student_leads_provided_code_to_is_an_error(own_course, old, new, fault):
    task = own_course(with_accessors())({"solve.cu": THROUGH_ACCESSORS.replace(old, new)})
    assert (task["verdict"], findings(task, "error")[0]) == ("runtime_error", fault)
    assert "it works with the reference solution" in task["findings"][0]["cure"]


def test_so_is_too_long_a_copy_through_provided_host_code(own_course):
    kernel = solution()["solve.cu"].partition("void solve")[0]
    right = f"""#include "access.h"\n{kernel}void solve(const float* x, float* y, int n) {{
      float* both;
      cudaMalloc(&both, 16 * n);
      copy(both, x, n);
      twice<<<2, 256>>>(both, both + 2 * n, n);
      copy(y, both + 2 * n, n);
      cudaFree(both);
    }}"""
    files = vector_course(reference={"solve.cu": right}, provided='["access.h"]', pointers='"host"')
    course = own_course(files | {"reference/solve/access.h": ACCESSORS})
    task = course({"solve.cu": right.replace("copy(both, x, n)", "copy(both, x, 2 * n)")})
    assert findings(task, "error") == [("out_of_bounds", "access.h", 5)]


def test_a_fault_in_provided_code_that_the_reference_never_runs_is_advice(own_course):
    changed = THROUGH_ACCESSORS.replace(
        "  const int i",
        "  spread(s, threadIdx.x); __syncthreads(); if (s[1] < 0) return; __syncthreads();\n  const int i",
    )
    task = own_course(with_accessors())({"solve.cu": changed, "access.h": ACCESSORS + "int extra;"})
    assert (task["verdict"], findings(task, "advice")) == ("passed", [("race", "access.h", 4)])
    assert task["notices"] == ["Your copy of access.h differs from the course's, so the course's was used."]


def test_a_source_that_only_an_inactive_include_names_is_linked(own_course):
    files = vector_course(provided='["two.cu"]') | {"reference/solve/two.cu": "int two() { return 2; }"}
    start = '#ifdef LOCAL\n#include "two.cu"\n#endif\nint two();\n'
    source = start + solution(host="if (two() != 2) return;")["solve.cu"]
    assert own_course(files)({"solve.cu": source})["verdict"] == "passed"


def test_a_missing_return_is_named_as_the_cause(own_course):
    files = vector_course(oracle=DOUBLED + ' call.exact<int>("count")[0] = 123457;')
    returned = 'arguments = [\n  { name = "count", type = "int", role = "return" },'
    files["reference/solve/task.toml"] = files["reference/solve/task.toml"].replace("arguments = [", returned)
    task = own_course(files)({"solve.cu": solution()["solve.cu"].replace("void solve", "int solve")})
    assert (task["verdict"], task["summary"]) == ("wrong_answer", "solve can end without a return statement")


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


def test_a_missing_header_among_the_sources_is_named(own_course):
    task = own_course(vector_course(sources='["tile.h"]'))(solution())
    assert (task["verdict"], task["summary"]) == ("compile_error", "tile.h: No such file or directory")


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
