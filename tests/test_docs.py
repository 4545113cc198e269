"""The manual's links lead somewhere, and what it quotes is what the product prints.

A quote is a `text` or `json` block, or several words in double quotes. Each must occur in one of the runs
below, so a new quote fails until a run prints it. In a quote, "..." stands for the rest of a phrase, or,
alone on a line, for any lines. Labels of other products are written in italics, and are not checked.
"""

import json
import os
import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

from courses import copy_shipped_assignment, solution, vector_course
from stand_alone import run_program
from warpgrade import assignment, distribution, layout
from warpgrade.authoring.handout import STUDENT_DOCS
from warpgrade.authoring.templates import render
from warpgrade.grading import Grader, Options

# One worker makes the runs. It is the one that has the stand-in GPU, whose lock is the machine's.
pytestmark = pytest.mark.xdist_group("older_gpu")

ROOT = layout.SOURCE
INPUTS = ROOT / "tests/docs/submissions"
STAND_INS = ROOT / "tests/judge/older_gpu"
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*/README.md")])
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NOT_OUTPUT = {"sh", "toml", "csv", "python", "cpp", "cuda", "diagram"}
# Only a task's answers, limits, rules or timed size show these, so `run` can't. tests/submissions/ has them.
GRADED_KINDS = {
    "compile",
    "mismatch",
    "unwritten_output",
    "input_modified",
    "early_exit",
    "timeout",
    "forbidden_library",
    "host_compute",
    "missing_instruction",
    "leak",
    "performance",
}


def name_of(page):
    return str(page.relative_to(ROOT))


def prose(text):
    return re.sub(r"`[^`\n]*`|<img .*?>", "", BLOCK.sub("", text))


def quotes(text):
    """Each with its language. A block that names none counts as text."""
    for language, body in BLOCK.findall(text):
        if language not in NOT_OUTPUT:
            yield language, body
    for phrase in re.findall(r'"([^"]*)"', prose(text)):
        if len(phrase.split()) > 1:
            yield "phrase", "..." + " ".join(phrase.split()) + "..."


def occurs(quote, printed):
    """Whole lines in a row. Runs of spaces count as one, since a table's widths depend on its other rows."""

    def lines(text):
        return [" ".join(line.split()) for line in text.splitlines()]

    pattern = "".join(
        r"(?:.*\n)*?" if line == "..." else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in lines(quote)
    )
    return re.search("^" + pattern, "\n".join(lines(printed)) + "\n", re.MULTILINE) is not None


def agrees(quoted, real):
    """An object must have all its keys, a list may leave items out, and a number may be rounded."""
    if isinstance(quoted, dict):
        same_keys = isinstance(real, dict) and quoted.keys() == real.keys()
        return same_keys and all(agrees(quoted[key], real[key]) for key in quoted)
    if isinstance(quoted, list) and isinstance(real, list):
        rest = iter(real)
        return all(any(agrees(item, other) for other in rest) for item in quoted) and bool(quoted) == bool(
            real
        )
    if isinstance(quoted, str) and "..." in quoted:
        return quoted == "..." or (isinstance(real, str) and occurs(quoted, real))
    if isinstance(quoted, float) and isinstance(real, float):
        return quoted == round(real, len(str(quoted).partition(".")[2]))
    return quoted == real


def is_real(language, quote, outputs):
    if language == "json":
        return any(agrees(json.loads(quote), output) for output in outputs)
    return any(occurs(quote, output) for output in outputs if isinstance(output, str))


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def printed_by(*command, cwd, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, timeout=600)
    return result.stdout + result.stderr


def students_runs(folder):
    """The shipped tasks as a handout has them, without their large sizes."""
    copy_shipped_assignment(folder, timed=256)
    for hidden in folder.glob("reference/*/hidden.toml"):
        hidden.unlink()
    fast = folder / "reference/sgemm_fast/task.toml"
    fast.write_text(re.sub(r"(?m)^at = .*", "at = { M = 2048, N = 2048, K = 2048 }", fast.read_text()))
    figures = {"format": 1, "solution": "", "modelled": {"h100": 0.3765}, "measured": {}}
    (fast.parent / "figures.json").write_text(json.dumps(figures))
    (fast.parent / "sgemm_fast.cu").unlink()
    shutil.copy(ROOT / "examples/flawed/sgemm_tiled.cu", folder / "student")
    transposed = (INPUTS / "sgemm_naive.cu").read_text()
    right = transposed.replace("col * K + k", "k * N + col").replace("sgemm_naive", "sgemm_fast")
    write(folder, {"student/sgemm_naive.cu": transposed, "student/sgemm_fast.cu": right})
    (folder / "Makefile").write_text(render("handout/Makefile.j2"))
    distribution.copy_grader(folder)

    grader, events = Grader(assignment.load(folder)), []
    yield grader.grade(folder / "student", Options(tasks=["sgemm_tiled"], device="cpu"), events.append)
    yield from events
    quick = grader.grade(folder / "student", Options(tasks=["sgemm_fast"], device="cpu", quick=True))
    yield quick["tasks"][0]["runtime"]
    for words in (
        "test TASK=sgemm_tiled",
        "test TASK=sgemm_naive DEVICE=cpu",
        "test TASK=sgemm_naive DEVICE=cpu CASE=2x2x3",
        "test TASK=sgemm_fast DEVICE=cpu QUICK=1",
        "profile TASK=sgemm_fast QUICK=1",
    ):
        yield printed_by("make", *words.split(), cwd=folder)


def older_gpu_run(folder):
    files = vector_course(cases="[{ n = 4096 }]")
    files["student/solve.cu"] = '#include "harness.hpp"\n' + solution()["solve.cu"]
    write(folder, files)
    for header in (STAND_INS / "harness.hpp", ROOT / "grader/harness/protocol.hpp"):
        shutil.copy(header, folder / "student")
    driver = ["g++", "-shared", "-fPIC", "-o", folder / "libcuda.so.1", STAND_INS / "driver.cpp"]
    subprocess.run(driver, check=True)
    command = [*layout.own_command(), "grade", "student"]
    yield printed_by(*command, cwd=folder, LD_LIBRARY_PATH=folder, DRIVER_VERSION=99000)
    Path("/tmp/warpgrade-GPU-75757575-7575-7575-7575-757575757575.lock").unlink(missing_ok=True)


def staffs_runs(folder, judge):
    """A batch in which nothing needs compiling, a misspelt key, and an autograder that can't start."""
    course = folder / "course"
    work = {"class/ada/notes.txt": "", "class/bob/solve.cu": "int a;", "class/bob/old/solve.cu": "int b;"}
    write(course, vector_course() | work | {"secret.txt": "0123456789abcdef" * 4})
    yield printed_by(*layout.own_command(), "batch", "class", "--out", "lab3", "--device", "cpu", cwd=course)
    yield (course / "lab3/grades.csv").read_text()

    write(course, vector_course(cases="[{ n = 300, wieght = 2 }]"))
    yield printed_by(*layout.own_command(), "verify", cwd=course)
    request = json.dumps({"assignment": assignment.load(course).as_request()}, default=str)
    yield json.loads(subprocess.run([judge, "validate"], input=request.encode(), capture_output=True).stdout)

    script = layout.PACKAGE / "gradescope/files/run_autograder"
    printed_by("bash", script, cwd=folder, AUTOGRADER_DIR=folder, WARPGRADE_HOME=folder / "absent")
    yield (folder / "results/results.json").read_text()


@pytest.fixture(scope="module")
def outputs(programs, tmp_path_factory):
    """Printed texts, and JSON answers."""
    new = tmp_path_factory.mktemp
    return [
        *students_runs(new("handout")),
        *older_gpu_run(new("t4")),
        *staffs_runs(new("staff"), programs.judge),
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if any(quotes(page.read_text()))], ids=name_of)
def test_a_real_run_prints_each_quote(outputs, page):
    invented = [
        quote for language, quote in quotes(page.read_text()) if not is_real(language, quote, outputs)
    ]
    runs = (output if isinstance(output, str) else json.dumps(output) for output in outputs)
    assert not invented, "\n".join(["No run prints:", *invented, "The runs printed:", *runs])


@pytest.mark.parametrize(
    ("page", "real"),
    [
        ("```text\nsgemm_tiled  runtime error   2/17  ...\n```", True),
        ("```text\nsgemm_tiled  runtime error   2/14  ...\n```", False),
        ("```text\nsgemm_tiled  runtime error\n```", False),
        ("```\nA new message.\n```", False),
        ("```text\n== sgemm_tiled: runtime error\nPassed: 1x1x1, 3x5x7\n```", False),
        ('It says "B is read\ntransposed".', True),
        ('It says "B is read backwards".', False),
        ('```json\n{"task": "sgemm_tiled", "stage": "done", "verdict": "passed"}\n```', False),
        ('```json\n{"task": "sgemm_tiled", "stage": "done"}\n```', False),
    ],
)
def test_a_stale_or_invented_quote_is_noticed(outputs, page, real):
    assert [is_real(language, quote, outputs) for language, quote in quotes(page)] == [real]


def finding_examples():
    """The code in findings.md, by names such as race_2."""
    sections = re.findall(r"(?ms)^## (\w+)\n(.*?)(?=^## |\Z)", (ROOT / "docs/findings.md").read_text())
    for kind, section in sections:
        examples = [body for language, body in BLOCK.findall(section) if language == "cuda"]
        if kind not in GRADED_KINDS:
            yield from ((f"{kind}_{number}", code) for number, code in enumerate(examples, 1))


@pytest.fixture(scope="module")
def examples_program(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    write(folder, {f"{name}.inc": code for name, code in finding_examples()})
    return Path(shutil.copy(INPUTS / "examples.cu", folder))


@pytest.mark.parametrize("name", dict(finding_examples()))
def test_an_example_gets_the_finding_that_it_stands_under(programs, examples_program, name):
    run = run_program(programs, examples_program.parent / ".cache", examples_program, name)
    assert name.rpartition("_")[0] in [finding["kind"] for finding in run.findings], run.stderr


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for heading in re.findall(r"(?m)^#+ (.*)", BLOCK.sub("", page.read_text())):
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        yield f"{anchor}-{seen[anchor]}" if seen[anchor] else anchor
        seen[anchor] += 1


def links(page):
    """The file and the anchor of each link within the project."""
    text = page.read_text()
    for link in re.findall(r"\]\(([^)\s]+)\)", prose(text)) + re.findall(r'<img src="(.*?)"', text):
        if "://" not in link:
            path, _, anchor = link.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_leads_to_a_file_and_a_heading():
    broken = [
        f"{name_of(page)} links to {target}#{anchor}"
        for page in PAGES
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_leads_to_every_page():
    assert {*ROOT.glob("docs/*.md"), ROOT / "CONTRIBUTING.md"} <= dict(links(ROOT / "README.md")).keys()


def test_pages_that_are_copied_link_only_to_each_other():
    """A handout has the students' pages, and a course folder has docs/."""
    students = {ROOT / "docs" / name for name in STUDENT_DOCS}
    assert {target for page in students for target, _ in links(page)} == students
    targets = {target for page in ROOT.glob("docs/*.md") for target, _ in links(page)}
    assert [target for target in targets if not target.is_relative_to(ROOT / "docs")] == []
