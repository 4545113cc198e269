"""A signal from outside, a loaded machine or a damaged cache is no grade, and an endless loop is one."""

import contextlib
import itertools
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from scene import descendant, eventually

from courses import solution, vector_course
from warpgrade import layout

CASES = "[{ n = 300 }, { n = 301 }, { n = 302 }, { n = 303 }]"
TIMED = {"points": "{ public = 8, runtime = 2 }", "timed": "{ at = { n = 100000 } }"}
# It takes this name while it waits to be disturbed.
WAITS_AT = """if (n == %d) pthread_setname_np(pthread_self(), "waiting"), usleep(1000000);"""


@contextlib.contextmanager
def grading(course, folder, *launcher):
    """Yields the grader's process, which has the task's report as `.task` afterwards."""
    report = folder.with_suffix(".json")
    command = [*launcher, *layout.own_command(), "grade", folder, "--assignment", course, "--device", "cpu"]
    with subprocess.Popen([*command, "--json", report], stdout=subprocess.DEVNULL) as grader:
        yield grader
    (grader.task,) = json.loads(report.read_text())["tasks"]


def waiting_program(grader):
    def find():
        program = descendant(grader.pid, lambda name: b"cpu_program" in name and b"--scratch" not in name)
        with contextlib.suppress(OSError):
            return program if Path(f"/proc/{program}/comm").read_text() == "waiting\n" else None

    assert eventually(find)
    return find()


@pytest.mark.parametrize("size", [301, 100000], ids=["in_a_case", "when_timed"])
@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["SIGTERM", "SIGKILL"])
@pytest.mark.long(except_every=4)
def test_a_signal_from_outside_leaves_points_open_until_the_next_run(programs, submission, size, number):
    waits = solution(host=WAITS_AT % size)
    course, folder = submission(vector_course(cases=CASES, reference=waits, **TIMED)), submission(waits)
    with grading(course, folder) as disturbed:
        os.kill(waiting_program(disturbed), number)
    assert disturbed.task["open_points"] > 0
    assert disturbed.task["score"] + disturbed.task["open_points"] == pytest.approx(10)
    with grading(course, folder) as again:
        pass
    assert (again.task["score"], again.task["cached"]) == (10, False)


def test_a_program_that_is_stopped_for_a_while_loses_nothing(programs, submission):
    course = submission(vector_course("[limits]\nhost_seconds = 1.5", cases=CASES))
    with grading(course, submission(solution(host=WAITS_AT % 301))) as grader:
        program = waiting_program(grader)
        os.kill(program, signal.SIGSTOP)
        with pytest.raises(subprocess.TimeoutExpired):
            grader.wait(2)
        os.kill(program, signal.SIGCONT)
    assert grader.task["score"] == 8


@pytest.mark.parametrize(
    "call", ["raise(SIGTERM)", "kill(getpid(), SIGKILL)", "kill(0, SIGINT)", "raise(SIGSTOP)"]
)
def test_a_program_that_signals_itself_has_crashed(own_course, call):
    task = own_course(vector_course(cases=CASES))(solution(host=f"if (n == 301) {call};"))
    assert (task["verdict"], task["score"], task["open_points"]) == ("runtime_error", 6, 0)
    assert "sent itself a signal" in task["summary"]


@pytest.mark.long
def test_waiting_for_a_core_is_no_timeout_and_no_host_time(programs, submission):
    course = submission(vector_course("[limits]\nhost_seconds = 1.5", cases="[{ n = 300 }]", **TIMED))
    # Once it has been lowered, the case needs 0.03 s of a core of which it gets a seventieth.
    busy = """if (n == 300) {
    pthread_setname_np(pthread_self(), "waiting");
    while (getpriority(PRIO_PROCESS, 0) != 19) usleep(2000);
    for (const clock_t start = clock(); clock() < start + 30000;) {}
  }"""
    core = str(min(os.sched_getaffinity(0)))
    with subprocess.Popen(["taskset", "-c", core, sys.executable, "-c", "while True: pass"]) as hog:
        try:
            with grading(course, submission(solution(host=busy)), "taskset", "-c", core) as grader:
                program = waiting_program(grader)
                os.setpriority(os.PRIO_PROCESS, program, 19)
                with contextlib.suppress(OSError):  # Where each session is a group with a share of its own.
                    Path(f"/proc/{program}/autogroup").write_text("19")
        finally:
            hog.kill()
    assert (grader.task["score"], grader.task["runtime"]["ratio"]) == (10, 1)


@pytest.mark.long
def test_a_damaged_cache_entry_is_made_again(own_course):
    graded = own_course(vector_course(**TIMED))
    right = solution(host=";")
    first = graded(right)
    assert first["score"] == 10
    entries = graded.folder / ".warpgrade/builds-1"
    kinds = ["*/cpu_program", "*/unit.ptx", "*/plugin.so", "answer-*/1", "sm_90-*", "modelled-*", "result-*"]
    for files, zeroed in itertools.product(kinds, [False, True]):
        assert list(entries.glob(files))
        for file in entries.glob(files):
            whole = file.read_bytes()
            kept = len(whole) * 2 // 3
            file.write_bytes(whole[:kept] + bytes(len(whole) - kept) * zeroed)
        if "result" not in files:
            next(entries.glob("result-*")).unlink()
        assert graded(right) == first, (files, zeroed)


@pytest.mark.parametrize(
    "loop",
    [
        "for (;;) cudaMemset(y, 0, 4 * n);",
        "void *p; cudaMalloc(&p, 64 << 20); for (;;) cudaMemset(p, 0, 64 << 20);",
        "for (;;) twice<<<1, 1>>>(x, y, 0);",
        "for (;;) { usleep(1000); for (volatile int k = 0; k < 100000; k = k + 1) {} }",
    ],
    ids=["small_memsets", "large_memsets", "launches", "sleeps_and_spins"],
)
@pytest.mark.long(except_every=4)
def test_an_endless_loop_is_a_timeout_and_is_settled_once(own_course, loop):
    graded = own_course(vector_course("[limits]\nhost_seconds = 0.3", cases=CASES))
    task = graded(solution(host=loop), timeout=60)
    assert (task["verdict"], task["score"], task["open_points"]) == ("timeout", 0, 0)
    assert graded(solution(host=loop))["cached"]
