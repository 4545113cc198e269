"""Points and untrusted text read the same wherever they are shown."""

import pytest

from courses import vector_course
from warpgrade import assignment
from warpgrade.escaping import escaped
from warpgrade.grading import Grader, Options
from warpgrade.merging import blank_report
from warpgrade.scores import points


@pytest.mark.parametrize(
    ("value", "text"),
    [(12345.67, "12345.67"), (1e6, "1000000"), (100, "100"), (2.5, "2.5"), (1 / 3, "0.33"), (-0.001, "0")],
)
def test_points_keep_their_digits(value, text):
    assert points(value) == text


def test_large_points_reach_the_terminal_the_page_and_the_sheets_whole(warpgrade, submission, tmp_path):
    course = submission(vector_course(points="{ public = 12345.67 }"))
    printed = warpgrade("grade", "student", "--html", "page.html", cwd=course).stdout
    assert "0 / 12345.67" in printed
    assert "/ 12345.67" in (course / "page.html").read_text()

    out = submission({"marks.csv": "id,task,score\nann,solve,12345.67\n"})
    result = warpgrade("batch", submission({"ann/solve.cu": ""}), "--out", out, "--device", "cpu", cwd=course)
    assert result.returncode == 0, result.stdout + result.stderr
    assert ",12345.67," in (out / "final.csv").read_text()
    assert "12345.7" not in (out / "class.html").read_text()


def test_python_escapes_text_as_the_judge_does(programs, submission):
    grader = Grader(assignment.load(submission(vector_course())), programs)
    text = "".join(map(chr, [*range(0x180), *range(0x2000, 0x2080), 0xFEFF, 0x1F600])) + "\r\n"
    (task,) = blank_report(grader, Options(device="cpu"), failure=text)["tasks"]
    assert task["summary"] == escaped(text) != text
    assert escaped(b"\xff".decode(errors="surrogateescape")) == r"\xff"
