"""What befalls the grading machine leaves nothing behind, and is never the student's zero."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from hostile import SUBMISSIONS, source_of
from scene import Scene, descendant, eventually, processes_with, write

from courses import solution, vector_course
from warpgrade import layout


@pytest.fixture
def scene(programs):
    with contextlib.ExitStack() as stack:
        yield Scene(stack, ordinary=False, kernel="as_it_is")


@contextlib.contextmanager
def grading(scene, task):
    report = scene.root / "report.json"
    with scene.start("grade", scene.mine, "--task", task, "--device", "cpu", "--json", report) as grader:
        yield grader
        grader.communicate()


def graded_task(scene):
    return json.loads((scene.root / "report.json").read_text())["tasks"][0]


def with_mount(scene, script):
    """Runs the grader where `script` has mounted something, in a mount namespace of its own."""
    if subprocess.run(["unshare", "--mount", "sh", "-c", script], capture_output=True).returncode != 0:
        pytest.skip("needs the right to mount")
    scene.launcher = ["unshare", "--mount", "sh", "-c", f'{script} && exec "$@"', "sh"]


def test_a_killed_judge_leaves_no_process_and_no_scratch_folder(scene):
    leaves = SUBMISSIONS["leaves_a_child"]
    write(scene.mine / "honest.cu", source_of(leaves._replace(body=leaves.body + "sleep(300);")))
    with grading(scene, "honest") as grader:
        assert eventually(lambda: processes_with(scene.child_name))
        warden = descendant(grader.pid, lambda name: b"--scratch=" in name)
        arguments = Path(f"/proc/{warden}/cmdline").read_text()
        scratch = Path(arguments.partition("--scratch=")[2].partition("\0")[0])
        assert scratch.exists()
        os.kill(descendant(grader.pid, lambda name: b"warpgrade-judge" in name), signal.SIGKILL)
    assert eventually(lambda: not processes_with(scene.child_name) and not scratch.exists())


def test_a_killed_compiler_leaves_the_points_open(scene):
    settings = scene.course / "assignment.toml"
    settings.write_text(settings.read_text().replace("compile_seconds = 3", "compile_seconds = 60"))
    with grading(scene, "never_compiles") as grader:

        def kill_compilers():
            if compiler := descendant(grader.pid, lambda name: b"cc1plus" in name and b".ii" in name):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(compiler, signal.SIGKILL)
            return grader.poll() is not None

        assert eventually(kill_compilers)
    assert graded_task(scene)["verdict"] == "not_graded"
    assert "killed" in graded_task(scene)["summary"]


def test_a_full_disk_leaves_the_points_open(scene, monkeypatch):
    small = scene.root / "small"
    small.mkdir()
    monkeypatch.setenv("TMPDIR", str(small))
    with_mount(scene, f"mount -t tmpfs -o size=2m none {small}")
    with grading(scene, "honest"):
        pass
    assert graded_task(scene)["verdict"] == "not_graded"
    assert "disk is full" in graded_task(scene)["summary"]


def test_a_container_too_small_for_the_compiler_leaves_the_points_open(scene):
    # The warden samples memory, and could miss the peak of a short compile.
    honest = scene.mine / "honest.cu"
    write(honest, "#include <regex>\n" + honest.read_text())
    limits = "memory.max memory/memory.limit_in_bytes"
    with_mount(
        scene,
        "mount -t tmpfs none /sys/fs/cgroup && (cd /sys/fs/cgroup && mkdir memory && "
        f"echo {140 << 20} | tee {limits} > /dev/null)",
    )
    with grading(scene, "honest"):
        pass
    assert graded_task(scene)["verdict"] == "not_graded"
    assert "all that this machine can give" in graded_task(scene)["summary"]


def test_a_student_is_graded_under_an_emulator(programs, submission):
    emulator = [sys.executable, Path(__file__).with_name("without_landlock.py"), "--old-seccomp"]
    words = ["grade", submission(solution()), "--assignment", submission(vector_course()), "--device", "cpu"]
    result = subprocess.run([*emulator, *layout.own_command(), *words], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "passed" in result.stdout
