"""Cases, points, hidden cases, the cache and the deadline, on the shipped assignment."""

import json
import shutil

import pytest

from courses import copy_shipped_assignment
from warpgrade import assignment, grading

NAIVE = """\
#include <cstdio>
#include <cstdlib>
#include <unistd.h>
__global__ void product(const float *A, const float *B, float *C, int M, int N, int K) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= M * N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[i / N * K + k] * B[k * N + i % N];
  /* in the kernel */
  C[i] = sum;
}
void sgemm_naive(const float *A, const float *B, float *C, int M, int N, int K) {
  /* on the host */
  product<<<(M * N + 127) / 128, 128>>>(A, B, C, M, N, K);
}
"""


def naive(kernel="", host=""):
    return {"sgemm_naive.cu": NAIVE.replace("/* in the kernel */", kernel).replace("/* on the host */", host)}


def failed(task):
    """A case that the grader could not grade has not failed."""
    assert task["verdict"] != "not_graded", task["summary"]
    return {case["name"]: case for case in task["cases"] if case["verdict"] != "passed"}


@pytest.fixture
def course(root, tmp_path):
    """A copy of the assignment that a test may edit, with short time limits."""
    folder = copy_shipped_assignment(tmp_path / "course")
    text = (root / "assignment.toml").read_text()
    (folder / "assignment.toml").write_text(text + "\n[limits]\nhost_seconds = 0.5\n")
    return folder


@pytest.fixture
def judge(programs, course):
    def call(folder, **options):
        chosen = {"tasks": ["sgemm_naive"], "device": "cpu", "runtime": "none", **options}
        return grading.Grader(assignment.load(course), programs).grade(folder, grading.Options(**chosen))

    return call


def test_one_wrong_element_is_found_wherever_it_is(judge, submission):
    kernel = """if (M == 67 && i == 0) sum += 0.001f;
                if (M == 256 && i == 200 * 256 + 77) sum = nanf("");
                if (M == 1091 && i == M * N - 1) return;"""
    (task,) = judge(submission(naive(kernel)))["tasks"]
    wrong = {name: case["mismatch"] for name, case in failed(task).items()}
    assert task["verdict"] == "wrong_answer"
    assert {name: (each["index"], each["wrong"], each["unwritten"]) for name, each in wrong.items()} == {
        "67x45x131": ([0, 0], 1, 0),
        "256x256x256": ([200, 77], 1, 0),
        "1091x3x19": ([1090, 2], 1, 1),
    }
    assert wrong["256x256x256"]["got"] == "NaN"
    assert "".join(wrong["256x256x256"]["map"]).replace(".", "") == "o"


def test_a_crash_a_hang_or_an_exit_costs_that_case_alone(judge, submission):
    host = """if (M == 1) *(volatile int *)8 = 0;
              if (M == 3) { puts("giving up"); exit(0); }
              if (M == 132) for (volatile int spin = 1; spin;) {}
              if (M == 2) pause();"""
    (task,) = judge(submission(naive(host=host)))["tasks"]
    assert {name: case["kinds"] for name, case in failed(task).items()} == {
        "1x1x1": ["crash"],
        "3x5x7": ["early_exit"],
        "132x264x20": ["timeout"],
        "2x1091x33": ["timeout"],
    }
    assert task["verdict"] == "runtime_error"
    assert failed(task)["3x5x7"]["output"] == "giving up\n"
    (crash,) = (finding for finding in task["findings"] if finding["kind"] == "crash")
    assert "volatile int *)8" in crash["source"]
    assert task["score"] == pytest.approx(8 - 4 * 0.4)


def test_runtime_points_are_scaled_by_the_share_of_correctness_points(judge, submission):
    (task,) = judge(submission(naive(host="if (M < 4) return;")), runtime="model")["tasks"]
    assert task["verdict"] == "wrong_answer"
    assert task["runtime"]["share"] == pytest.approx(6.8 / 8)
    assert 0 < task["runtime"]["points"] <= 2 * 6.8 / 8
    assert task["score"] == pytest.approx(6.8 + task["runtime"]["points"])


def test_nothing_of_a_hidden_case_reaches_a_student(judge, submission, course):
    (course / "reference/sgemm_naive/hidden.toml").write_text(
        "format = 1\ncases = [{ M = 29, N = 83, K = 53 }]"
    )
    folder = submission(naive("if (M == 29) sum = C[i + M * N];", 'printf("saw %dx%dx%d\\n", M, N, K);'))

    report = judge(folder, mode="staff")
    (task,) = report["tasks"]
    assert failed(task)["hidden 1"]["output"] == "saw 29x83x53\n"
    assert (task["verdict"], task["score"]) == ("runtime_error", 6.4)

    (shown,) = report["student_view"]["tasks"]
    assert (shown["verdict"], shown["score"], shown["hidden_points"]) == ("passed", 6.4, 1.6)
    (masked,) = judge(folder)["tasks"]
    assert list(failed(masked)) == ["hidden 1"]
    for text in (json.dumps(report["student_view"]), json.dumps(masked)):
        assert "29x83" not in text
        assert "out_of_bounds" not in text


@pytest.mark.own_cache
def test_the_secret_decides_the_values_of_a_staff_run(judge, submission, course):
    folder = submission(naive("sum += 1;"))

    def expected_values(secret):
        (course / "secret.txt").write_text(secret)
        (task,) = judge(folder, mode="staff", seed=5)["tasks"]
        return [task["cases"][index]["mismatch"]["expected"] for index in (0, -1)]

    public, hidden = expected_values("one")
    other_public, other_hidden = expected_values("two")
    shutil.rmtree(assignment.load(course).cache)
    assert [public, hidden] == expected_values("one")
    assert public == other_public
    assert hidden != other_hidden


def test_a_header_that_oracles_share_decides_results_too(judge, submission, course):
    oracle = course / "reference/product_oracle.cpp"
    oracle.write_text('#include "shared.hpp"\n' + oracle.read_text())
    (course / "reference/shared.hpp").write_text("")
    folder = submission(naive())
    assert judge(folder)["tasks"][0]["verdict"] == "passed"
    (course / "reference/shared.hpp").write_text("#error changed")
    assert judge(folder)["tasks"][0]["verdict"] == "not_graded"


def test_an_instructor_can_turn_a_kind_into_advice(judge, submission, course):
    folder = submission(naive("if (i == 0 && K > 1) const_cast<float *>(A)[0] = 2;"))
    assert {"race", "input_modified"} & {each["kind"] for each in judge(folder)["tasks"][0]["findings"]}
    settings = course / "assignment.toml"
    lenient = 'advice = ["race", "input_modified", "mismatch"]'
    settings.write_text(settings.read_text().replace("advice = []", lenient))
    (task,) = judge(folder)["tasks"]
    assert task["verdict"] == "passed"
    assert "input_modified" in {each["kind"] for each in task["findings"] if each["severity"] == "advice"}


def test_a_result_is_reused_until_something_that_decides_it_changes(judge, submission, course):
    folder = submission(naive("sum += BIAS;") | {"bias.h": "#define BIAS 0\n"})
    source = folder / "sgemm_naive.cu"
    source.write_text('#include "bias.h"\n' + source.read_text())

    def outcome(**options):
        (task,) = judge(folder, **options)["tasks"]
        return task["verdict"], task["cached"]

    assert outcome() == ("passed", False)
    assert outcome() == ("passed", True)
    assert outcome(seed=2) == ("passed", False)
    (folder / "bias.h").write_text("#define BIAS 1\n")
    assert outcome() == ("wrong_answer", False)
    description = course / "reference/sgemm_naive/task.toml"
    description.write_text(description.read_text().replace("relative =", "absolute = 2, relative ="))
    assert outcome() == ("passed", False)


def test_a_stub_stays_a_stub_however_it_is_saved(judge, submission, root):
    stubs = {path.name: path.read_text() for path in (root / "student").iterdir() if path.is_file()}
    saved = {name: "\ufeff// by me\r\n" + text.replace("\n", " \r\n") for name, text in stubs.items()}
    report = judge(submission(saved), tasks=None)
    assert {task["verdict"] for task in report["tasks"]} == {"not_started"}
    assert (report["score"], report["open_points"], report["max_score"]) == (0, 0, 100)


def test_what_the_deadline_cuts_off_stays_open(judge, submission, root):
    folder = submission(naive(host="usleep(300000);") | {"hgemm.cu": root / "reference/hgemm/hgemm.cu"})
    report = judge(folder, tasks=["sgemm_naive", "hgemm"], jobs=1, deadline_seconds=2)
    assert [task["verdict"] for task in report["tasks"]] == ["not_graded"] * 2
    assert report["score"] + report["open_points"] == pytest.approx(30)


def test_runtime_points_that_need_a_gpu_stay_open_without_one(judge, submission):
    (task,) = judge(submission(naive()), runtime="gpu")["tasks"]
    assert (task["verdict"], task["score"], task["open_points"], task["runtime"]) == ("passed", 8, 2, None)


LACKING = "if (M == 3) { cudaGraph_t graph; cudaGraphCreate(&graph, 0); }"


def test_what_the_cpu_device_lacks_is_no_zero(judge, submission):
    (task,) = judge(submission(naive(host=LACKING)))["tasks"]
    assert task["verdict"] == "not_graded"
    assert "cudaGraphCreate" in task["summary"]
    assert task["score"] + task["open_points"] == pytest.approx(10)


@pytest.mark.gpu
def test_a_gpu_then_gives_a_provisional_result(judge, submission):
    (task,) = judge(submission(naive(host=LACKING)), device="gpu", mode="staff")["tasks"]
    assert (task["verdict"], task["score"], task["provisional"]) == ("passed", 8, True)
    assert [flag["kind"] for flag in task["flags"]] == ["provisional"]
