"""The instructor's commands: init, new-task, verify and handout."""

import json
import re
import shutil
import subprocess
import zipfile

import pytest
import yaml

from warpgrade import assignment, layout
from warpgrade.authoring import stubs
from warpgrade.authoring.leaks import leaks
from warpgrade.commands.new_task import with_task
from warpgrade.grading import Grader

pytestmark = pytest.mark.xdist_group("authoring")


@pytest.fixture(scope="module")
def scaffold(warpgrade, tmp_path_factory):
    folder = tmp_path_factory.mktemp("scaffold") / "my course"
    assert warpgrade("init", folder, "--empty").returncode == 0
    added = warpgrade("new-task", "axpy", cwd=folder)
    assert added.returncode == 0, added.stderr
    return folder


@pytest.fixture
def course(scaffold, tmp_path, monkeypatch):
    monkeypatch.setenv("WARPGRADE_CACHE", str(scaffold.parent / "cache"))
    return shutil.copytree(scaffold, tmp_path / "course")


def edit(path, old, new):
    text = path.read_text()
    assert old in text
    path.write_text(text.replace(old, new))


def failures(result):
    """Each failed proof's claim and problems, as one text."""
    assert result.returncode == 1, result.stdout + result.stderr
    return re.findall(r"^FAILED +(.*(?:\n {10}.*)*)", result.stdout, re.MULTILINE)


@pytest.mark.parametrize("folder", [".", "examples/primitives"])
@pytest.mark.long
def test_our_assignments_are_sound(warpgrade, root, folder):
    result = warpgrade("verify", "--seeds", "1", cwd=root / folder)
    assert result.returncode == 0, result.stdout + result.stderr


def test_verify_fails_for_a_loose_tolerance_and_a_misfiled_sample(warpgrade, course):
    edit(course / "reference/axpy/task.toml", '"8 * 2^-24"', "0.01")
    (course / "samples/timeout/right").mkdir(parents=True)
    shutil.copy(course / "reference/axpy/axpy.cu", course / "samples/timeout/right")
    tolerance, sample = failures(warpgrade("verify", "--seeds", "1", cwd=course))
    assert re.search(r"task.toml:\d+: tolerance: an answer from inputs rounded to half would earn", tolerance)
    assert "samples/timeout/right: axpy gets passed" in sample


def test_verify_fails_for_a_file_that_the_oracle_opens_and_the_handout_lacks(warpgrade, course):
    task = course / "reference/axpy"
    (task / "oracle.cpp").unlink()
    (task / "zero.txt").write_text("0")
    (task / "oracle.py").write_text(
        "def oracle(a, x, y):\n    return a * x.astype(float) + y + int(open('zero.txt').read())\n"
    )
    edit(task / "task.toml", '"8 * 2^-24"', '"8 * 2^-24", absolute = 1e-6')
    [handout] = failures(warpgrade("verify", "--seeds", "1", cwd=course))
    assert "No such file or directory: 'zero.txt'. If the oracle opens a file, list it in provided" in handout


def test_verify_fails_for_a_racy_reference(warpgrade, course):
    race = "__shared__ int last; last = i; if (last < 0) return; if (i < n)"
    edit(course / "reference/axpy/axpy.cu", "if (i < n)", race.replace("last;", "volatile last;", 1))
    [solution] = failures(warpgrade("verify", "--seeds", "1", cwd=course))
    assert "reference/axpy/axpy.cu:3: race" in solution


@pytest.mark.long
def test_verify_shows_a_references_advice_and_passes(warpgrade, course):
    edit(course / "reference/axpy/axpy.cu", "<<<", "<<<[] { void* kept; return cudaMalloc(&kept, 4); }() + ")
    result = warpgrade("verify", "--seeds", "1", cwd=course)
    assert result.returncode == 0, result.stdout
    assert re.search(r"advice: reference/axpy/axpy.cu:\d+: leak", result.stdout)


@pytest.mark.parametrize(
    ("file", "text", "reason"),
    [
        ("assignment.toml", "[gradescope]\nseconds = 1", "choose a longer timeout"),
        ("assignment.toml", "[gradescope]\nmemory_mib = 64", "the container has 64 MB"),
        ("reference/axpy/hidden.toml", None, "axpy needs at least 2289 MB"),
    ],
)
def test_gradescope_refuses_what_its_container_cannot_hold(warpgrade, course, file, text, reason):
    if text:
        (course / file).write_text(f"{(course / file).read_text()}\n{text}\n")
    else:
        (course / file).write_text("format = 1\ncases = [{ n = 100_000_000, a = 1 }]\n")
    result = warpgrade("gradescope", "--out", course / "autograder.zip", cwd=course)
    assert (result.returncode, (course / "autograder.zip").exists()) == (2, False)
    assert reason in result.stderr


def test_a_mistake_in_a_description_gets_file_key_and_cure(warpgrade, course):
    edit(course / "reference/axpy/task.toml", "weight", "wieght")
    result = warpgrade("verify", cwd=course)
    assert result.returncode == 2
    assert re.search(r'reference/axpy/task.toml:\d+: cases\[2\].wieght: .*\n.*"weight"', result.stderr)


@pytest.mark.long
def test_descriptions_saved_on_windows_read_the_same(warpgrade, course):
    for file in course.rglob("*.toml"):
        file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert warpgrade("new-task", "second", cwd=course).returncode == 0
    assert "2 tasks, 20 points" in warpgrade("doctor", cwd=course).stdout


@pytest.mark.parametrize(
    "listed", ["[]", '["a"]', "[ 'a', ]  # [x]", '[\n  "a",  # "b"]\n  # "c",\n]', "[ # none\n]"]
)
def test_new_task_extends_the_list_however_it_is_laid_out(listed, tmp_path):
    file = tmp_path / "assignment.toml"
    file.write_text(f"format = 1\ntasks = {listed}\n[target]\n")
    before = assignment.read_toml(file)
    file.write_text(with_task(file.read_text(), "new"))
    assert assignment.read_toml(file) == {**before, "tasks": [*before["tasks"], "new"]}


def test_nothing_is_overwritten(warpgrade, course):
    before = {path: path.read_bytes() for path in course.rglob("*") if path.is_file()}
    for words in (
        ["init", "."],
        ["new-task", "axpy"],
        ["new-task", "../up"],
        ["handout", "--out", "student"],
    ):
        assert warpgrade(*words, cwd=course).returncode == 2
    assert {path: path.read_bytes() for path in course.rglob("*") if path.is_file()} == before


def test_init_warns_of_public_solutions_and_makes_a_fresh_secret(warpgrade, scaffold, tmp_path):
    assert "are public" in warpgrade("init", tmp_path).stdout
    secret = tmp_path / "secret.txt"
    assert len(secret.read_text()) > 60 and secret.read_text() != (scaffold / "secret.txt").read_text()
    assert secret.stat().st_mode & 0o077 == 0
    shipped = assignment.load(layout.SOURCE).tasks
    for name, task in assignment.load(tmp_path).tasks.items():
        assert not task.hidden or task.hidden["cases"][0] != shipped[name].hidden["cases"][0]
    assert "7 tasks, 100 points" in warpgrade("doctor", cwd=tmp_path).stdout


def test_a_leak_is_found_in_archives_and_under_other_comments(course, tmp_path):
    solution = (course / "reference/axpy/axpy.cu").read_text()
    out = tmp_path / "out"
    (out / "old").mkdir(parents=True)
    (out / "hint.cu").write_text(re.sub("//.*", "", solution).replace(";\n", "; /* look */ // here\r\n"))
    (out / "old/more").write_bytes(b"7z\xbc\xaf\x27\x1c")
    shutil.make_archive(out / "backup", "zip", course)
    found = "\n".join(leaks(assignment.load(course), out))
    assert "hint.cu would give away reference/axpy/axpy.cu" in found
    assert "old/more can't be searched" in found
    for name in ("secret.txt", "axpy.cu", "hidden.toml"):
        assert f"backup.zip, in its {name}, would give away" in found


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("reference/axpy/axpy.cu", "student/axpy.cu", "is the solution"),
        ("reference/axpy/oracle.cpp", "student/axpy.cu", "is not the recorded stub"),
        ("reference/axpy/axpy.cu", "materials/hint.md", "hint.md would give away reference/axpy/axpy.cu"),
        ("reference/axpy/hidden.toml", "materials/x", "would give away reference/axpy/hidden.toml"),
        ("secret.txt", "materials/x", "would give away secret.txt"),
    ],
)
def test_a_handout_that_would_leak_is_refused(warpgrade, course, source, target, message):
    (course / "materials").mkdir()
    shutil.copy(course / source, course / target)
    result = warpgrade("handout", "--out", "out", cwd=course)
    assert result.returncode == 2
    assert message in result.stderr
    assert not (course / "out").exists()


def include(source, directive, headers):
    source.write_text(f"{directive}\n{source.read_text()}")
    for name, text in headers.items():
        (source.parent / name).parent.mkdir(exist_ok=True)
        (source.parent / name).write_text(text)


def test_the_handout_and_the_zip_have_the_headers_that_grading_reads(warpgrade, grade, course, tmp_path):
    task = course / "reference/axpy"
    # Angle brackets, another letter case, a name from the task's folder in a nested header, and a macro.
    headers = {
        "util/Outer.cuh": '#include "util/inner.cuh"\n#define MORE "more.cuh"\n#include MORE\n',
        "util/inner.cuh": "",
        "util/more.cuh": "",
    }
    include(course / "student/axpy.cu", '#include <UTIL/outer.cuh>\n// include "old.cuh"', headers)
    (course / "student/old.cuh").write_text("__global__ void last_years() {}")
    kernels = {"kernels.cuh": "__global__ void unused() {}"}
    include(task / "axpy.cu", "#include <util/outer.cuh>\n#include <kernels.cuh>", headers | kernels)
    shared = {"../common/a.hpp": '#include "b.hpp"', "../common/b.hpp": ""}
    include(task / "oracle.cpp", '#include "../common/a.hpp"  // Never include "kernels.cuh".', shared)
    (task / "vendor.cu").write_text("#include <Vendor.cuh>\n")
    (task / "vendor.cuh").touch()
    edit(task / "task.toml", "n = 4194304, a = 2.0 }", 'n = 4096, a = 2.0 }, vendor = "vendor.cu"')
    edit(task / "task.toml", "5000011", "80001")
    stubs.accept(Grader(assignment.load(course)), "axpy")

    out, packed = tmp_path / "handout", tmp_path / "autograder.zip"
    for words in (["handout", "--out", out], ["gradescope", "--out", packed]):
        result = warpgrade(*words, cwd=course)
        assert result.returncode == 0, result.stderr
    with zipfile.ZipFile(packed) as archive:
        archive.extractall(tmp_path / "zip", [n for n in archive.namelist() if n.startswith("course/")])
    private = tmp_path / "zip/course"

    def headers_in(folder):
        found = (path for top in ("student", "reference") for path in (folder / top).rglob("*"))
        return {str(path.relative_to(folder)) for path in found if path.suffix in (".cuh", ".hpp")}

    public = {f"student/{name}" for name in headers} | {"reference/common/a.hpp", "reference/common/b.hpp"}
    assert headers_in(out) == public
    assert headers_in(private) == public | {f"reference/axpy/{n}" for n in (*headers, *kernels, "vendor.cuh")}
    assert (
        grade(private / "reference", "--runtime", "none", "--assignment", private)["tasks"][0]["verdict"]
        == "passed"
    )


@pytest.mark.parametrize(
    ("header", "message"),
    [
        ("kernels.cuh", "would give away reference/axpy/kernels.cuh"),
        ("../../../outside.hpp", "outside.hpp, which lies outside"),
    ],
)
def test_a_handout_is_refused_if_its_oracle_needs_what_it_cannot_hold(warpgrade, course, header, message):
    task = course / "reference/axpy"
    include(task / "axpy.cu", '#include "kernels.cuh"', {"kernels.cuh": "__global__ void solved() {}"})
    (course.parent / "outside.hpp").touch()
    include(task / "oracle.cpp", f'#include "{header}"', {})
    result = warpgrade("handout", "--out", "out", cwd=course)
    assert (result.returncode, (course / "out").exists()) == (2, False)
    assert message in result.stderr


@pytest.mark.long
def test_the_handout_grades_without_holding_anything_private(warpgrade, root, tmp_path):
    out = tmp_path / "handout"
    written = warpgrade("handout", "--out", out)
    assert written.returncode == 0, written.stderr

    files = [path.relative_to(out) for path in out.rglob("*") if path.is_file()]
    files = [path for path in files if "prebuilt" not in path.parts and path.name != "trial.cu"]
    assert {path.parts[0] for path in files if path.suffix == ".cu" or path.name == "gpu_thread.h"} == {
        "student"
    }
    assert not [path for path in files if path.name in ("hidden.toml", "secret.txt") or "tests" in path.parts]
    assert not [path for path in files if path.suffix in (".o", ".a", ".so", ".ptx", ".j2")]

    steps = yaml.safe_load((out / ".github/workflows/test.yml").read_text())["jobs"]["test"]["steps"]
    assert any(step.get("run", "").startswith("make test DEVICE=cpu") for step in steps)

    for page in out.rglob("*.md"):
        for link in re.findall(r"\]\(([\w/-]+\.md)", page.read_text()):
            assert (page.parent / link).exists(), f"{page.name} links to {link}"

    shutil.copy(root / "reference/sgemm_naive/sgemm_naive.cu", out / "student")
    made = subprocess.run(["make", "test", "DEVICE=cpu"], cwd=out, capture_output=True, text=True)
    assert made.returncode == 0, made.stdout + made.stderr
    assert "belong to hidden cases" in made.stdout
    again = ["./run_grader.py", "grade", "student", "--task", "sgemm_naive", "--device", "cpu", "--json", "r"]
    subprocess.run(again, cwd=out, check=True, capture_output=True)
    [task] = json.loads((out / "r").read_text())["tasks"]
    assert task["runtime"]["reference_recorded"]
    assert task["score"] + task["hidden_points"] == pytest.approx(task["max_score"])
