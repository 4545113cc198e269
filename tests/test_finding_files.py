"""Where a task's file is looked for in a submission."""

from pathlib import Path

import pytest

from courses import vector_course
from warpgrade import assignment
from warpgrade import submission as search
from warpgrade.authoring import stubs
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader


def candidates(folder):
    return [str(path) for path in search.find_files(folder, ["sum_all.cu"])["sum_all.cu"]]


@pytest.mark.parametrize(
    "name",
    [
        "sum_all.cu",
        "PartB/header/sum_all.cu",
        "Sum_All.CU",
        "sum_all-2.cu",
        "sum_all (1).cu",
        "sum_all-123e4567-e89b-12d3-a456-426614174000.cu",
        "sum_all.cu.txt",
        "Übung 3/sum_all.cu",
    ],
)
def test_the_file_is_found_as_students_hand_it_in(submission, name):
    assert candidates(submission({name: "work", "notes.txt": "", "sum_all_old.cu": "old"})) == [name]


@pytest.mark.parametrize("name", [".git/sum_all.cu", "__MACOSX/sum_all.cu", "._sum_all.cu", "sum_all.cu~"])
def test_litter_is_no_candidate(submission, name):
    assert candidates(submission({name: "litter"})) == []


def test_different_files_are_all_reported(submission):
    folder = submission({"sum_all.cu": "one", "old/sum_all.cu": "two"})
    assert candidates(folder) == ["sum_all.cu", "old/sum_all.cu"]


def test_copies_count_once_however_they_were_saved(submission):
    folder = submission({"a/b/sum_all.cu": "x\ny\n", "a/sum_all.cu": b"\xef\xbb\xbfx\r\ny"})
    assert candidates(folder) == ["a/sum_all.cu"]


@pytest.mark.parametrize("recorded", [True, False])
def test_an_untouched_stub_gives_way_to_work(own_course, recorded):
    files = vector_course()
    graded = own_course(files)
    if recorded:
        stubs.accept(Grader(assignment.load(graded.folder)), "solve")
    task = graded({"solve.cu": "// mine\n" + files["student/solve.cu"], "mine/solve.cu": "void solve("})
    assert (task["file"], task["verdict"]) == ("mine/solve.cu", "compile_error")


def test_our_own_folders_are_passed_over_in_a_copy_of_the_project(submission):
    folder = submission(
        {"assignment.toml": "", "student/sum_all.cu": "work", "reference/s/sum_all.cu": "ours"}
    )
    assert candidates(folder) == ["student/sum_all.cu"]


def test_links_are_never_followed_out_of_the_submission(submission):
    outside = submission({"sum_all.cu": "a classmate's"})
    folder = submission({})
    (folder / "peer").symlink_to(outside)
    (folder / "link.cu").symlink_to(outside / "sum_all.cu")
    assert candidates(folder) == []
    assert search.read_source(folder, "link.cu") is None
    assert search.read_source(folder, Path("..") / outside.name / "sum_all.cu") is None


def test_a_huge_folder_is_refused(submission, monkeypatch):
    monkeypatch.setattr(search, "MAX_ENTRIES", 2)
    with pytest.raises(WarpgradeError, match="more than 2 files"):
        candidates(submission({"a": "", "b": "", "c": ""}))
