"""The model charges what host code costs beside a GPU, and nothing for the machine that it runs on."""

import shutil

import pytest

from courses import HOST_LINE, KERNEL_LINE, copy_shipped_assignment, solution, vector_course

N = 1 << 20
TIMED = {"points": "{ public = 8, runtime = 2 }", "timed": f"{{ at = {{ n = {N} }} }}"}
ARITHMETIC = "for (volatile int k = 0; k < 60 * n; k = k + 1) {}"


@pytest.fixture
def graded(own_course):
    return own_course(vector_course(**TIMED))


@pytest.mark.parametrize(
    ("host", "term", "least", "most"),
    [
        ("usleep(20000);", "host", 19, 21),
        ("for (int k = 0; k < 100; ++k) usleep(200);", "host", 19, 100),
        ("fd_set none{}; timeval time{0, 200000}; select(0, &none, 0, 0, &time);", "host", 100, 300),
        (f"cudaDeviceSynchronize(); {ARITHMETIC}", "host", 10, 1000),
        (f"std::thread([=] {{ {ARITHMETIC} }}).join();", "host", 10, 1000),
        ("void *p; cudaMallocHost(&p, 4 * n); cudaFreeHost(p);", "calls", 2, 3.5),
        ("void *p; cudaMalloc(&p, 4 * n);", "calls", 0.03, 0.05),
    ],
    ids=["sleep", "short_sleeps", "waiting", "arithmetic", "another_thread", "pinned_memory", "leak"],
)
@pytest.mark.long(except_every=3)
def test_host_code_is_charged_at_its_line(graded, host, term, least, most):
    task = graded(solution(host=host))
    assert least < task["runtime"]["breakdown"][term] < most
    assert task["runtime"]["points"] < 2
    advice = next(finding for finding in task["findings"] if finding["kind"] == "performance")
    assert advice["line"] in (HOST_LINE, HOST_LINE + ("thread" in host or "select" in host))


@pytest.mark.parametrize(
    ("earlier_call", "line", "side"),
    [("", HOST_LINE + 1, "before"), ("cudaDeviceSynchronize();", HOST_LINE, "after")],
    ids=["alone", "after_a_call"],
)
def test_a_kernels_first_launch_does_not_move_the_line_of_host_code(graded, earlier_call, line, side):
    # The faster of two calls counts, and here that is the first.
    wait = "static int calls; timeval time{0, calls++ ? 600000 : 100000}; select(0, 0, 0, 0, &time);"
    advice = graded(solution(host=f"if (n == {N}) {{ {earlier_call} {wait} }}"))["findings"][0]
    assert (advice["line"], f"{side} this line" in advice["message"]) == (line, True)


def test_printf_in_a_kernel_is_charged_at_its_line(graded):
    task = graded(solution('y[i] = 2 * x[i]; if (i % 4096 == 0) printf("%d\\n", i);'))
    assert task["runtime"]["breakdown"]["printf"] == pytest.approx(256 * 3.3e-3)
    assert (task["findings"][0]["line"], "printf" in task["findings"][0]["message"]) == (KERNEL_LINE, True)


def test_what_only_the_first_call_sets_up_is_free(graded):
    once = "static void *kept; if (!kept) cudaMallocHost(&kept, 4 * n), usleep(20000);"
    assert graded(solution(host=once))["runtime"]["ratio"] == 1


def test_a_second_call_that_skips_its_work_is_wrong(graded):
    task = graded(solution(host=f"static void *kept; if (kept) return; if (n == {N}) cudaMalloc(&kept, 4);"))
    assert (task["verdict"], task["runtime"]) == ("wrong_answer", None)


def test_host_time_like_the_references_counts_as_the_same(own_course):
    graded = own_course(vector_course(reference=solution(host="usleep(100000);"), **TIMED))
    assert graded(solution(host="usleep(110000);"))["runtime"]["ratio"] == 1
    assert graded(solution(host="usleep(400000);"))["runtime"]["ratio"] > 3


@pytest.mark.parametrize("sample", ["rmm_pinned_streams", "rmm_managed_memory", "rmm_pitched_memcpy2d"])
@pytest.mark.long
def test_transfers_are_free_where_the_task_has_host_pointers(grade, root, tmp_path, sample):
    course = copy_shipped_assignment(tmp_path, timed=1024)
    (task,) = grade(root / "tests/submissions" / sample, "--task", "rmm", "--assignment", course)["tasks"]
    assert "host" not in task["runtime"]["breakdown"]
    assert task["runtime"]["breakdown"].get("calls", 0) < 0.1


@pytest.mark.parametrize("name", ["convolve", "histogram"])
@pytest.mark.long
def test_a_reference_has_ratio_one_on_every_seed(grade, submission, root, tmp_path, name):
    course = shutil.copytree(
        root / "examples/primitives", tmp_path / "course", ignore=shutil.ignore_patterns(".*")
    )
    description = course / f"reference/{name}/task.toml"
    description.write_text(description.read_text().replace("16777216", "1000000").replace("2048", "500"))
    # With a comment, so that it is not taken for the reference itself.
    copy = submission({f"{name}.cu": (course / f"reference/{name}/{name}.cu").read_text() + "// A copy.\n"})
    for seed in (1, 2, 3):
        (task,) = grade(copy, "--task", name, "--seed", seed, "--assignment", course)["tasks"]
        assert task["runtime"]["ratio"] == 1
