"""Untidy uploads: work is graded wherever it lies, and a zero is written only where there can be none."""

import json
import os
import subprocess

import pytest
from batch_files import finals, grades, notebook
from small_course import AGAIN, FILES, NO_TAIL, RIGHT

pytestmark = pytest.mark.xdist_group("class")

STUB = FILES["student/again.cu"] + "// Ann Lee, group 4\n"
# In Shift-JIS, the second byte of this character is a backslash.
SWALLOWING = AGAIN.replace("\n  kernel<<<", "// 表\n  kernel<<<").encode("shift_jis")

FULL, BLANK, ZERO = ["graded", "5", "0", "5"], ["ambiguous", "", "0", ""], ["empty", "0", "0", "0"]
UPLOADS = {
    "final": ({"again.cu": STUB, "again_final.cu": AGAIN}, FULL),
    "cpp": ({"again.cpp": AGAIN}, FULL),
    "hidden": ({"again.cu": STUB, ".work/again.cu": AGAIN}, FULL),
    "notebook": ({"lab.ipynb": notebook("!nvidia-smi", f"%%writefile again.cu\n{AGAIN}")}, FULL),
    "stub_beside": ({"old/again.cu": STUB, "again.cu": AGAIN, "again_old.cu": f"{AGAIN}int x;"}, FULL),
    "comments_differ": ({"again.cu": AGAIN, "again (1).cu": f"// again\n{AGAIN}"}, FULL),
    ".dot": ({"again copy.cu": AGAIN}, FULL),
    "two_versions": ({"v1.cu": AGAIN, "v2.cu": f"{AGAIN}int x;"}, BLANK),
    "backup": ({"again.cu~": AGAIN}, BLANK),
    "document": ({"again.docx": b"PK\3\4\0"}, BLANK),
    "broken_beside": ({"again.cu": "void again(", "again_final.cu": AGAIN}, BLANK),
    "misnamed": ({"lab.cu": AGAIN.replace("again", "solve")}, ["ambiguous", "", "", ""]),
    "nothing": ({"report.pdf": b"%PDF\0", "again.o": b"\x7fELF", "test.cu": "int main() {}"}, ZERO),
    "older": ({"twice.cu": NO_TAIL, "twice_final.cu": RIGHT}, ["graded", "3.75", "3.75", "0"]),
    "shift_jis": ({"again.cu": SWALLOWING}, ["graded", "0", "0", "0"]),
}


def test_no_work_becomes_a_zero(batch, submission, out):
    said = batch(
        submission(
            {f"{id}/{name}": text for id, (files, _) in UPLOADS.items() for name, text in files.items()}
        )
    )
    assert grades(out) == {id: expected for id, (_, expected) in UPLOADS.items()}
    assert finals(out)["older"] == "" and "twice_final.cu may be the file" in said
    notice = "again_final.cu was graded in place of again.cu"
    assert notice in said and notice in (out / "feedback/final.html").read_text()
    assert "lab.cu could be this task's work" in said
    cause = json.loads((out / "feedback/shift_jis.json").read_text())["tasks"][1]["findings"][0]
    assert cause["line"] == 7 and "swallows line 8" in cause["message"] and "Shift-JIS" in cause["message"]


def test_tasks_with_one_function_go_by_their_files_names(batch, submission, course, out):
    description = course / "reference/again/task.toml"
    description.write_text(description.read_text().replace('function = "again"', 'function = "twice"'))
    batch(submission({"ann/twice.cu": RIGHT, "bob/twice_final.cu": RIGHT}))
    assert list(grades(out).values()) == [["graded", "10", "10", "0"]] * 2


def test_a_driver_finds_its_kernel_under_another_name(grade, submission, root, course):
    gallery = root / "examples/gallery"
    folder = submission({"blur.cu": gallery / "student/blur.cu", "hw.cu": gallery / "reference/blur/blur.cu"})
    (task,) = grade(folder, "--assignment", gallery, "--task", "blur", "--quick")["tasks"]
    assert (task["file"], task["verdict"]) == ("hw.cu", "passed")


def test_a_clone_is_graded_at_its_last_commit_before_the_deadline(batch, submission, course, out):
    source = submission({f"{id}/twice.cu": "" for id in ("ann", "bob", "cy", "dee")})
    early, late = "2026-03-01T23:58:00-08:00", "2026-03-02T09:00:00Z"
    for id, commits in {
        "ann": [(early, NO_TAIL), (late, RIGHT)],
        "bob": [(early, NO_TAIL), (late, RIGHT)],
        "cy": [(late, RIGHT)],
        "dee": [(early, ""), (late, RIGHT)],
    }.items():
        for date, text in commits:
            (source / id / "twice.cu").write_text(text)
            script = "git init -q; git add .; git -c user.name=a -c user.email=a@example.edu commit -qm work"
            subprocess.run(
                script, shell=True, cwd=source / id, env=os.environ | {"GIT_COMMITTER_DATE": date}, check=True
            )
    with (course / "assignment.toml").open("a") as settings:
        settings.write("due = 2026-03-01T23:59:00-08:00\n")
    out.mkdir()
    (out / "adjustments.csv").write_text("id,days_late\nbob,1\n")
    assert "can be forged" in batch(source)
    assert finals(out) == {"ann": "3.75", "bob": "9", "cy": "", "dee": ""}
