"""A TA's week through the command line, from the download to the feedback that goes back."""

import re

import pytest
from batch_files import finals, rows, unzipped, zipped
from small_course import AGAIN, HIDDEN_SIZE, NO_TAIL, PRYING, RIGHT

pytestmark = pytest.mark.xdist_group("class")

DOWNLOAD = {
    "ann_5150_9001_twice.cu": RIGHT,
    "ann_5150_9002_again.cu": AGAIN,
    "team_101_LATE_5151_9003_twice.cu": PRYING,
    "dee_5153_9004_twice.cu": NO_TAIL,
    "eve_5154_9005_again-1.cu": AGAIN,
}
MARKS = """\
id,task,points,score,comment
5150,report,,5,
5150,again,-1,,No <b>error</b> checks -->
5151,report,,4,Clear
5152,,1,,Wrote the tests
5153,report,,3,
5154,report,,2,
"""


def export(*grades):
    names = ("Ann", "Bob", "Cy", "Dee", "Eve")
    people = "".join(f"{name},{5150 + n},A,{grades[n]}\n" for n, name in enumerate(names))
    return f"Student,ID,Section,Lab (1)\nPoints Possible,,,20\n{people}"


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_week_with_canvas(batch, course, out, tmp_path, browser):
    source, sheet = tmp_path / "submissions.zip", tmp_path / "export.csv"
    source.write_bytes(zipped(DOWNLOAD))
    sheet.write_text(export(*[""] * 5))
    with (course / "assignment.toml").open("a") as settings:
        settings.write("[by_hand]\nreport = 5\n")
    out.mkdir()
    (out / "marks.csv").write_text(MARKS)
    adjustments = "id,days_late,same_as,confirmed,note\n5151,1,,,private\n5152,1,5151,,\n"
    (out / "adjustments.csv").write_text(adjustments)
    said = batch(source, "--sheet", sheet)
    assert "There is no twice.cu. This looks like a resubmission" in said
    assert "an earlier one: Bob (5151); Cy (5152); Dee (5153); Eve (5154)\n" in said
    assert finals(out) == {"5150": "19", "5151": "10.35", "5152": "11.35", "5153": "6.75", "5154": ""}
    assert rows(out / "similar.csv")[0][:2] == ["id_1", "id_2"]

    # A case was unfair. Its replacement helps Dee, and the new weights would cost Bob's group.
    description = course / "reference/twice/task.toml"
    fixed = description.read_text().replace("n = 300", "n = 512").replace("6, hidden = 2", "4, hidden = 4")
    description.write_text(fixed)
    before = snapshot(out)
    said = batch(source, "--dry-run")
    moves = "  Bob (5151): 10.35 -> 8.1\n  Cy (5152): 11.35 -> 9.1\n  Dee (5153): 6.75 -> 8\n\n"
    assert f"Final scores that would move:\n{moves}" in said
    assert snapshot(out) == before

    # Meanwhile the first grades were imported, Dee's was changed by hand, and Ann resubmitted one file.
    sheet.write_text(export("19.00", "10.35", "11.35", "12.00", ""))
    latest = {name: text for name, text in DOWNLOAD.items() if not name.startswith("ann")}
    source.write_bytes(zipped(latest | {"ann_5150_9006_again-1.cu": AGAIN}))
    (out / "adjustments.csv").write_text(f"{adjustments}5154,,,yes,\n")
    said = batch(source, "--sheet", sheet, "--keep-higher", "--release")
    assert finals(out) == {"5150": "19", "5151": "10.35", "5152": "11.35", "5153": "8", "5154": "7"}
    assert "Ann (5150): The download lacks twice.cu" in said
    assert "Dee (5153): Canvas has the grade 12.00" in said
    imported = {row[1]: row[3] for row in rows(out / "gradebook.csv")[2:]}
    assert imported == {"5150": "19", "5151": "10.35", "5152": "11.35", "5154": "7"}

    page = browser.open(out / "release/5152.html")
    for words in ("hidden cases: 0 of 2", "1 day late", "-1.15", "Clear", "Wrote the tests", "11.35 of 20"):
        assert words in page
    upload = unzipped(out / "upload.zip")
    for text in (*upload.values(), (out / "release/5151.html").read_text()):
        assert str(HIDDEN_SIZE) not in re.sub(r"SHA-256 \w+|<dt>Seed.*", "", text) and "private" not in text
    # Canvas takes the first two parts that are numbers for the user and one of their attachments.
    by_ids = {tuple(filter(str.isdecimal, name.split("_"))): text for name, text in upload.items()}
    assert by_ids.keys() == {("5150", "9006"), ("5151", "9003"), ("5154", "9005")}
    assert "Wrote the tests" not in by_ids["5151", "9003"]
    (tmp_path / "ann.html").write_text(by_ids["5150", "9006"])
    assert "No <b>error</b> checks -->" in browser.open(tmp_path / "ann.html")
    assert browser.evaluate("document.compatMode + document.body.children.length") == "CSS1Compat2"

    # Later runs keep the higher scores, and keep the feedback in step with the grades.
    (out / "marks.csv").write_text(MARKS.replace("5150,report,,5", "5150,report,,4"))
    assert "Final scores that moved:\n  Ann (5150): 19 -> 18\n\n" in batch(source)
    assert "Final score: 18 of 20." in unzipped(out / "upload.zip")["ann_5150_9006_feedback.html"]


WORKSHEET = """\
Identifier,Full name,Status,Group,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 11,Ann,Submitted for grading,Group 1.1,,30.00,-,
Participant 12,Bob,Submitted for grading,Group 1.1,,30.00,-,
Participant 13,Cy,Submitted for grading - 2 hours late,Group 11,,30.00,-,
"""


def test_feedback_goes_back_to_moodles_groups(batch, submission, out):
    work = {
        "Group 1.1_7_assignsubmission_file/twice.cu": RIGHT,
        "Group 11_8_assignsubmission_file_again.cu": AGAIN,
    }
    batch(submission(work), "--sheet", submission({"a.csv": WORKSHEET}) / "a.csv", "--worth", 30, "--release")
    assert [row[4] for row in rows(out / "gradebook.csv")[1:]] == ["20", "20", "9"]
    assert sorted(path.stem for path in (out / "release").iterdir()) == ["11", "12", "13"]
    # Moodle splits a path at its first four underscores, and reads an id and a plugin there.
    upload = {tuple(name.split("_", 4)[1:]): text for name, text in unzipped(out / "upload.zip").items()}
    assert upload.keys() == {(id, "assignsubmission", "file", "/feedback.html") for id in "78"}
    assert (
        "4.5 of 15, which is 9 in the gradebook" in upload["8", "assignsubmission", "file", "/feedback.html"]
    )


def test_an_anonymous_download_says_why_it_fills_no_gradebook(batch, submission):
    sheet = submission({"a.csv": export(*[""] * 5)}) / "a.csv"
    said = batch(submission({"anon_Xy7Qa_9001_notes.txt": ""}), "--sheet", sheet, "--worth", 20, status=2)
    assert "the download is anonymous" in said and "Import" not in said
