"""What a student types, and what comes back."""

import os
import pty
import re
import shlex
import subprocess
from itertools import takewhile

import pytest

from warpgrade import assignment, course_files, layout

NOISY = r"""
#include <cstdio>
void sgemm_naive(const float*, const float*, float*, int, int, int) { printf("\033[2J[bold]mine[/bold]\n"); }
"""


def make(folder, *words):
    return subprocess.run(
        ["make", "--no-print-directory", *words], cwd=folder, capture_output=True, text=True
    )


@pytest.mark.long
def test_make_demo_shows_full_marks_and_then_a_diagnosis(programs, root):
    result = make(root, "demo")
    assert result.returncode == 0, result.stdout + result.stderr
    references, flawed = result.stdout.split("A flawed submission")
    assert re.search(r"Total +100 / 100", references)
    assert re.search(r"^sgemm_tiled\.cu:1[346]  race on shared memory", flawed, re.MULTILINE)
    assert re.search(r"^ +16 \| for \(int k = 0.* read by thread", flawed, re.MULTILINE)
    assert re.search(r"C\[\d+\]\[\d+\] is .*, expected .* within ", flawed)
    assert re.search(r"^    \.+\n    o+$", flawed, re.MULTILINE)
    assert "\033" not in result.stdout


def test_make_test_on_the_stubs_says_where_to_begin(programs, root):
    result = make(root, "test")
    assert result.returncode == 0, result.stderr
    assert result.stdout.count("not started") == 7
    assert "Begin with rmm: open student/gpu_thread.h" in result.stdout
    assert "make test TASK=rmm" in result.stdout


def test_the_printed_command_repeats_the_failure(warpgrade, root):
    first = warpgrade("grade", "examples/flawed", "--task", "sgemm_naive", "--seed", "7", "--runtime", "none")
    assert first.returncode == 1
    again = warpgrade(*shlex.split(re.search("Repeat it: (.*)", first.stdout)[1])[1:])
    assert again.stdout == first.stdout


def test_a_submissions_output_stays_text_and_colour_needs_a_terminal(programs, submission):
    ours, theirs = pty.openpty()
    folder = submission({"sgemm_naive.cu": NOISY})
    command = [*layout.own_command(), "grade", folder, "--task", "sgemm_naive", "--device", "cpu"]
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": ""}
    screen = b""
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, env=environment), open(ours, "rb", 0) as tty:
        os.close(theirs)
        with pytest.raises(OSError):  # How a terminal ends.
            while True:
                screen += tty.read(4096)
    assert b"[bold]mine[/bold]" in screen
    assert b"\033[2J" not in screen
    assert b"\033[1;31mwrong answer" in screen


def test_rival_files_are_reported_and_are_no_zero(warpgrade, submission):
    folder = submission({"a/hgemm.cu": "one", "b/HGEMM.cu": "two"})
    result = warpgrade("grade", folder)
    assert result.returncode == 2
    assert "a/hgemm.cu" in result.stdout and "b/HGEMM.cu" in result.stdout
    assert "do not count as zero" in result.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["grade", "nowhere"], "nowhere is not a folder"),
        (["grade", "student", "--task", "hgem"], 'no task "hgem"\n  Did you mean "hgemm"?'),
        (["verify", "--task", "transpose"], "Use one of: rmm, "),
        (["grade", "student", "--seed", "-1"], "not a whole number"),
        (["grade", "student", "--assignment", "docs"], "there is no assignment.toml"),
        (["grade", "reference", "--input", "nowhere.in"], "nowhere.in"),
        (["grade", "student", "--input", "caf\udce9.in"], 'caf\\xe9.in" is not UTF-8 text'),
        (["run", "nowhere.cu"], "nowhere.cu is not a file"),
        (["data", "100"], "power of two"),
        (["grad"], "invalid choice"),
    ],
)
def test_a_wrong_call_exits_with_2_and_names_the_cause(warpgrade, words, message):
    result = warpgrade(*words)
    assert result.returncode == 2
    assert message in result.stderr
    assert "Traceback" not in result.stderr


def test_a_students_clone_does_not_supply_the_assignment(grade, root, tmp_path):
    course_files.copy_assignment(assignment.load(root), tmp_path, private=False)
    (tmp_path / "run_grader.py").touch()
    (tmp_path / "assignment.toml").write_text('format = 1\ntitle = "Mine"\ntasks = ["rmm"]\n')
    assert len(grade(".", cwd=tmp_path)["tasks"]) == 7


def test_a_generated_data_file_is_graded_alone(warpgrade, grade, tmp_path):
    file = tmp_path / "input_32.in"
    assert warpgrade("data", "32", "--out", file).returncode == 0
    assert len(file.read_text().split()) == 1 + 2 * 32 * 32
    [task] = grade("reference", "--input", file)["tasks"]
    assert (task["name"], task["verdict"], len(task["cases"])) == ("rmm", "passed", 1)


def test_make_refuses_a_variable_that_it_does_not_know(root):
    result = make(root, "test", "TASKS=rmm")
    assert result.returncode != 0 and "no variable TASKS" in result.stderr


def test_watch_grades_again_at_each_save(programs, submission, small_sizes):
    pytest.importorskip("watchfiles")
    folder = submission({"sgemm_naive.cu": "not C++"})
    words = ["grade", folder, "--task", "sgemm_naive", "--device", "cpu", "--watch", *small_sizes]
    with subprocess.Popen([*layout.own_command(), *words], stdout=subprocess.PIPE, text=True) as watch:
        try:
            first = "".join(takewhile(lambda line: "Watching" not in line, watch.stdout))
            (folder / "sgemm_naive.cu").write_text(NOISY)
            second = "".join(takewhile(lambda line: "Watching" not in line, watch.stdout))
        finally:
            watch.kill()
    assert "compile error" in first and "no kernel was launched" in second


def test_doctor_reports_the_toolchain_the_gpu_and_the_protections(warpgrade):
    result = warpgrade("doctor")
    assert result.returncode == 0, result.stderr
    assert re.search(r"Toolchain +nvcc 1\d\.", result.stdout)
    for label in ("GPU", "Landlock", "seccomp", "7 tasks, 100 points"):
        assert label in result.stdout
