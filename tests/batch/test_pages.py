"""The HTML reports, as a real browser reads them."""

from pathlib import Path
from urllib.parse import unquote, urlparse

import pytest
from small_course import NO_GUARD, NO_TAIL, RIGHT

pytestmark = pytest.mark.xdist_group("class")

MARKUP = "<img src=x onerror=alert(1)>"


def test_a_students_page(warpgrade, course, submission, tmp_path, browser):
    folder = submission({"twice.cu": NO_TAIL, "again.cu": NO_GUARD.replace("twice", "again")})
    warpgrade("grade", folder, "--assignment", course, "--device", "cpu", "--html", tmp_path / "report.html")
    text = browser.open(tmp_path / "report.html")
    assert "if (true) y[i] = 2 * x[i]; // <script>alert(1)</script>" in text
    assert "44 of 300 wrong" in text
    assert all(browser.texts(f".{name}") for name in ("marked", "unwritten", "speed"))
    assert not browser.texts("script, [src], [href]:not([href^='#'])")


def test_the_pages_of_a_class(batch, submission, out, tmp_path, browser):
    work = {f"{MARKUP}/twice.cu": RIGHT, "bob #2/twice.cu": NO_GUARD, "cy/twice.pdf": "%PDF", "dee/a.txt": ""}
    sheet = "Student,ID,Section,Lab (1)\nbob #2,1,A,\ncy,2,B,\ndee,3,B,\n"
    (tmp_path / "export.csv").write_text(sheet)
    batch(submission(work), "--sheet", tmp_path / "export.csv")
    text = browser.open(out / "class.html")
    for words in (MARKUP, "300 50%", "Fastest correct", "twice.pdf could be this task's work"):
        assert words in text
    assert not browser.texts("img")
    links = browser.evaluate("[...document.links].map(link => link.href)")
    assert all(Path(unquote(urlparse(link).path)).exists() for link in links)
    assert browser.texts("#queue .chip") == ["blank", "zero", "flagged"]
    assert browser.texts("#causes summary") == ["1 out of bounds"]
    assert browser.texts("#sections tbody tr")[1:] == ["A 1 0 3.75 3.75", "B 2 1 0 0"]

    for finals in (["", "0", "3.75", "10"], ["10", "3.75", "0", ""]):
        browser.evaluate("document.querySelector('#students th:last-child button').click()")
        assert browser.texts("#students td:last-child") == finals
    browser.evaluate("section.value = 'B'; section.dispatchEvent(new Event('change'))")
    assert browser.texts("#students tr:not([hidden]) td:first-child") == ["dee", "cy"]

    assert "<script>alert(1)</script>" in browser.open(out / "similar.html")
    left, right = browser.evaluate(
        "[...document.querySelectorAll('.sides pre')].map(e => e.getBoundingClientRect().toJSON())"
    )
    assert left["top"] == right["top"] and left["right"] <= right["left"]
    assert "kernel<<<(n + 255) / 256, 256>>>(x, y, n);" in browser.texts("mark")
    assert not browser.texts("img, script")
