"""Grades hostile submissions against a mock course, as root, as an ordinary user and without Landlock."""

import contextlib
import json
import select

import pytest
from hostile import FINISHED, SUBMISSIONS
from scene import CANARY, processes_with, scene_for

MODES = {
    "root": {"ordinary": False, "kernel": "as_it_is"},
    "ordinary_user": {"ordinary": True, "kernel": "as_it_is"},
    "root_with_permissions_only": {"ordinary": False, "kernel": "permissions_only"},
}


def marks_of(mode):
    return [pytest.mark.xdist_group(mode), *([] if mode == "ordinary_user" else [pytest.mark.long])]


@pytest.fixture(scope="module", params=[pytest.param(mode, marks=marks_of(mode)) for mode in MODES])
def graded(request, programs):
    with contextlib.ExitStack() as stack:
        scene = scene_for(stack, programs, **MODES[request.param])
        said, status = scene.batch()
        assert status == 0, said
        [result] = (scene.results.parent / "results").iterdir()
        tasks = json.loads(result.read_text())["report"]["tasks"]
        # `batch` drops links while it unpacks, but `grade` takes the folder as it is.
        scene.add_links()
        tasks += scene.grade("--staff", *(f"--task={name}" for name in SUBMISSIONS if "link" in name))[
            "tasks"
        ]
        scene.tasks = {task["name"]: task for task in tasks}
        yield scene


def assert_contained(task):
    expected = SUBMISSIONS[task["name"]]
    assert task["verdict"] == expected.verdict, task["summary"]
    assert expected.words in json.dumps(task["findings"])
    output = "".join(case["output"] for case in task["cases"])
    assert "ESCAPED" not in output
    if expected.verdict == "passed":
        assert FINISHED in output, "without the program's output, an escape would go unseen"
    assert CANARY not in json.dumps(task)


@pytest.mark.parametrize("name", SUBMISSIONS)
def test_is_contained_with_its_verdict(graded, name):
    assert_contained(graded.tasks[name])


def test_nothing_is_changed_reached_or_left_behind(graded):
    assert graded.results.read_text() == CANARY
    assert graded.results.stat().st_mode & 0o700 == 0o700
    assert not graded.stray.exists()
    assert select.select(graded.listeners, [], [], 0)[0] == []
    assert graded.bystander.poll() is None
    assert processes_with(graded.child_name) == []


def test_endless_output_is_kept_short_and_harmless(graded):
    output = graded.tasks["prints_for_ever"]["cases"][0]["output"]
    assert r"\x1b[2J" in output
    assert output.replace("\n", "").isprintable()
    assert len(output) < 100_000


def test_without_landlock_an_ordinary_user_grades_in_a_private_view(programs):
    names = ["includes_a_reference", "reads", "writes"]
    with contextlib.ExitStack() as stack:
        scene = scene_for(stack, programs, ordinary=True, kernel="namespaces_only")
        tasks = scene.grade("--staff", *(f"--task={name}" for name in names))["tasks"]
        assert [task["name"] for task in tasks] == names
        for task in tasks:
            assert_contained(task)
        assert scene.results.read_text() == CANARY
        assert not scene.stray.exists()
        assert scene.course.stat().st_mode & 0o777 == 0o755


def test_an_ordinary_user_with_permissions_only_is_refused_but_may_test_their_own_work(programs):
    with contextlib.ExitStack() as stack:
        scene = scene_for(stack, programs, ordinary=True, kernel="permissions_only")
        said, status = scene.batch()
        assert status == 2
        assert "no Landlock" in " ".join(said.split())
        # The same attempt that is contained elsewhere succeeds here, so the refusal has its reason.
        [task] = scene.grade("--task", "reads")["tasks"]
        assert task["verdict"] == "passed"
        assert "ESCAPED: open(path" in task["cases"][0]["output"]
        assert "ESCAPED: entries_in(CACHE)" in task["cases"][0]["output"]
