"""Large sizes and the timed size are executed and checked in full, with no GPU."""

import random
import signal
import subprocess

import pytest

from courses import DOUBLED, KERNEL_LINE, solution, vector_course
from warpgrade import layout

N = 1_000_000
TIMED = {"points": "{ public = 8, runtime = 2 }", "timed": f"{{ at = {{ n = {N} }} }}"}
LARGE = {"cases": f"[{{ n = 300, large = {{ n = {N} }} }}, {{ n = 7 }}]"}
RIGHT = "y[i] = 2 * x[i];"
# Each strikes at one element.
FAULTS = {
    "mismatch": "y[i] = 2 * x[i] * (i == PLACE ? 1 + 0x1p-21f : 1);",
    "unwritten_output": "if (blockIdx.x != PLACE / 256 || n < 1000)" + RIGHT,
    "out_of_bounds": RIGHT + "if (i == PLACE) y[n] = 0;",
    "race": RIGHT + "if (i == PLACE) y[(i + n / 2) % n] = x[i];",
}
PLACES = [300, random.Random(12).randrange(N), N - 1]


def errors(task):
    return {
        (finding["kind"], finding["case"]) for finding in task["findings"] if finding["severity"] == "error"
    }


@pytest.mark.parametrize("kind", FAULTS)
@pytest.mark.long(except_every=4)
def test_one_fault_is_caught_wherever_it_lies_in_the_timed_run(own_course, kind):
    graded = own_course(vector_course(**TIMED))
    for place in PLACES:
        task = graded(solution(FAULTS[kind].replace("PLACE", str(place))))
        assert (kind, "timed") in errors(task), place
        assert (task["score"], task["open_points"], task["runtime"]) == (8, 0, None)


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_at_a_large_size_costs_its_case(own_course, kind):
    task = own_course(vector_course(**LARGE))(solution(FAULTS[kind].replace("PLACE", str(PLACES[1]))))
    assert (kind, "n=300") in errors(task)
    assert f"at n={N}: " in task["summary"]
    assert (task["score"], task["open_points"]) == (4, 0)


def test_an_endless_kernel_at_a_large_size_is_a_timeout(own_course):
    course = vector_course(cases="[{ n = 300, large = { n = 40000 } }]")
    task = own_course(course)(solution(RIGHT + "for (volatile short k = 0; k < n; k = k + 1) {}"))
    assert (task["verdict"], task["findings"][0]["line"]) == ("timeout", KERNEL_LINE)


@pytest.mark.long
def test_a_solution_that_is_slow_at_every_size_gets_the_budget_that_it_needs(own_course):
    course = vector_course(cases="[{ n = 300, large = { n = 20000 } }]")
    quadratic = "float sum = 0; for (int k = 0; k < 12 * n; ++k) sum += x[k % n] * (k == i); y[i] = 2 * sum;"
    assert own_course(course)(solution(quadratic))["verdict"] == "passed"


def test_a_far_too_slow_solution_is_not_run_in_full_but_its_smaller_size_is(own_course):
    graded = own_course(
        vector_course(**TIMED | {"timed": f"{{ at = {{ n = {N} }}, smaller = {{ n = 5000 }} }}"})
    )
    slow = f"for (volatile int k = 0; k < (n == {N}) * 100000; k = k + 1) {{}}"
    task = graded(solution(slow + RIGHT))
    assert (task["verdict"], task["score"], task["open_points"]) == ("passed", 8, 0)
    assert task["runtime"]["cut_short"]
    assert errors(graded(solution(slow + "if (i != 4999)" + RIGHT))) == {("unwritten_output", "timed")}


def test_one_endless_block_at_the_timed_size_earns_no_runtime_points(own_course):
    task = own_course(vector_course(**TIMED))(solution(RIGHT + "for (volatile int k = i == 777777; k;) {}"))
    assert (task["verdict"], task["score"], task["open_points"]) == ("passed", 8, 0)


def test_one_busy_block_among_idle_ones_is_neither_cut_short_nor_fast(own_course):
    graded = own_course(vector_course(**TIMED | {"timed": "{ at = { n = 100000 }, zero_marks_ratio = 100 }"}))
    task = graded(
        solution(f"if (blockIdx.x == gridDim.x / 3) for (int i = threadIdx.x; i < n; i += 256) {RIGHT}")
    )
    assert (task["verdict"], task["runtime"]["cut_short"]) == ("passed", False)
    assert task["runtime"]["ratio"] > 3


def test_a_timed_size_too_large_for_a_cpu_is_the_gpus_alone(own_course):
    course = vector_course('[runtime]\nsource = "gpu"', **TIMED | {"timed": "{ at = { n = 1000000000 } }"})
    task = own_course(course)(solution())
    assert (task["verdict"], task["score"], task["open_points"]) == ("passed", 8, 2)


def test_a_timed_size_that_fits_is_checked_though_a_gpu_must_time_it(own_course):
    graded = own_course(vector_course('[runtime]\nsource = "gpu"', **TIMED))
    assert graded(solution(FAULTS["race"].replace("PLACE", "5000")))["verdict"] == "runtime_error"


@pytest.mark.own_cache
def test_a_large_answer_is_computed_once_for_a_seed(own_course, tmp_path):
    log = tmp_path / "calls"
    noting = f'if (x.size == {N}) if (FILE* log = fopen("{log}", "a")) fputs("x", log), fclose(log);'
    graded = own_course(vector_course(oracle=DOUBLED + noting, **TIMED))
    for edit in ("", "// An edit."):
        assert graded(solution(host=edit + "\n;"))["score"] == 10
    assert log.read_text() == "x"
    assert graded(solution(), "--seed", 2)["score"] == 10
    assert log.read_text() == "xx"
    assert len(list(graded.folder.glob(".warpgrade/*/answer-*"))) == 1


def test_a_quick_run_is_provisional_and_does_not_stand_for_a_full_one(own_course, warpgrade, submission):
    graded = own_course(vector_course(**TIMED, **LARGE))
    faulty = solution(FAULTS["mismatch"].replace("PLACE", "5000"))
    quick = graded(faulty, "--quick")
    assert (quick["verdict"], quick["score"], quick["provisional"]) == ("passed", 10, True)
    assert (
        "score is provisional" in warpgrade("grade", submission(faulty), "--quick", cwd=graded.folder).stdout
    )
    assert graded(faulty)["verdict"] == "wrong_answer"


def test_the_small_cases_are_told_at_once_and_ctrl_c_keeps_them(programs, submission):
    course = submission(vector_course(**LARGE))
    folder = submission(solution("if (n != 7)" + RIGHT, host=f"if (n == {N}) sleep(4);"))
    command = [*layout.own_command(), "grade", folder, "--assignment", course, "--device", "cpu"]
    command = ["env", "--default-signal=INT", *command]  # A shell's background jobs ignore it.
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as grader:
        assert grader.stderr.readline() == "solve: 1 of 2 small cases pass\n"
        assert "y[0] was never written" in grader.stderr.readline()
        grader.send_signal(signal.SIGINT)
        report = grader.communicate()[0]
    assert grader.returncode == 130
    assert "y[0] was never written" in report
    assert "4 points could not be graded" in report
