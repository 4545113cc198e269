"""The HTML reports, as a real browser reads them."""

import shutil
import subprocess
from html.parser import HTMLParser
from urllib.parse import unquote

import pytest
from small_course import NO_GUARD, NO_TAIL, RIGHT

pytestmark = pytest.mark.xdist_group("class")

MARKUP = "<img src=x onerror=alert(1)>"


class Page(HTMLParser):
    """The document after Chromium has parsed and run it."""

    def __init__(self, path, profile):
        super().__init__()
        self.tags, self.classes, self.links, self.words = set(), set(), [], []
        browser = shutil.which("chromium") or pytest.skip("needs Chromium: apt-get install chromium")
        offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
        options = ["--headless", "--no-sandbox", "--disable-gpu", f"--user-data-dir={profile}", *offline]
        command = [browser, *options, "--dump-dom", path.as_uri()]
        self.feed(subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout)
        self.text = " ".join("".join(self.words).split())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.classes.update(dict(attributes).get("class", "").split())
        self.links += [value for name, value in attributes if name in ("href", "src")]

    def handle_data(self, data):
        self.words.append(data)


def test_a_students_page(warpgrade, course, submission, tmp_path):
    folder = submission({"twice.cu": NO_TAIL, "again.cu": NO_GUARD.replace("twice", "again")})
    warpgrade("grade", folder, "--assignment", course, "--device", "cpu", "--html", tmp_path / "report.html")
    page = Page(tmp_path / "report.html", tmp_path / "profile")
    assert "4if (true) y[i] = 2 * x[i]; // <script>alert(1)</script>" in page.text.replace("4 if", "4if")
    assert "44 of 300 wrong" in page.text
    assert {"marked", "unwritten", "speed"} <= page.classes
    assert "script" not in page.tags
    assert all(link.startswith("#") for link in page.links)


def test_the_page_of_a_class(warpgrade, course, submission, tmp_path):
    source = submission({f"{MARKUP}/twice.cu": RIGHT, "bob #2/twice.cu": NO_GUARD, "cy/twise.cu": ""})
    warpgrade("batch", source, "--out", tmp_path / "out", "--assignment", course, "--device", "cpu")
    page = Page(tmp_path / "out/class.html", tmp_path / "profile")
    for words in (MARKUP, "1 out of bounds", "300 50%", "Fastest correct", "name of twise.cu"):
        assert words in page.text
    assert page.tags.isdisjoint({"img", "script"})
    assert all((tmp_path / "out" / unquote(link)).exists() for link in page.links)
