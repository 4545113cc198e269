"""A handout as a student meets it: its prebuilt programs and its notebook."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile

import nbformat
import pytest

from courses import solution, vector_course
from warpgrade import layout
from warpgrade.setup import building
from warpgrade.setup.programs import provide_programs

pytestmark = pytest.mark.xdist_group("handout")

PREBUILT = "grader/warpgrade/prebuilt"


@pytest.fixture(scope="module")
def handout(warpgrade, tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    for name, text in vector_course().items():
        (course / name).parent.mkdir(parents=True, exist_ok=True)
        (course / name).write_text(text)
    warpgrade("verify", "--accept-stubs", "--seeds", "1", cwd=course)
    written = warpgrade("handout", "--out", course / "out", cwd=course)
    assert written.returncode == 0, written.stderr
    return course / "out"


def test_the_programs_need_no_more_than_glibc_2_28(programs, handout):
    if programs.folder != building.portable_build().folder:
        pytest.skip("needs the portable build, which `make check` makes")
    for file in [*(handout / PREBUILT).glob("bin/*"), *(handout / PREBUILT).glob("lib/*.so.*")]:
        headers = subprocess.check_output(["objdump", "-ph", file], text=True)
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers))) <= 28
        assert max(map(int, re.findall(r"GCC_(\d+)", headers)), default=0) <= 7
        needed = set(re.findall(r"NEEDED +lib(\w+)", headers))
        assert needed <= {"c", "m", "dl", "rt", "pthread", "gcc_s", "seccomp"}
        assert ".debug" not in headers
    assert {path.name for path in (handout / PREBUILT).glob("lib/cuda*")} == {"cuda12", "cuda13"}
    assert sum(path.stat().st_size for path in handout.rglob("*") if path.is_file()) < 20e6


def test_programs_that_cannot_start_give_way_to_a_build(handout, tmp_path, monkeypatch):
    prebuilt = shutil.copytree(handout / PREBUILT, tmp_path / "prebuilt")
    monkeypatch.setattr(layout, "PREBUILT", prebuilt)
    monkeypatch.setattr(building.Build, "provide", lambda build: build.folder)
    monkeypatch.delenv("WARPGRADE_PREBUILT")
    assert provide_programs().folder == prebuilt

    device = prebuilt / "bin/warpgrade-device"
    whole = device.read_bytes()
    too_new = re.sub(rb"GLIBC_2\.[1-3](\d\0)", rb"GLIBC_9.9\1", whole)
    other_processor = whole[:18] + b"\x08\0" + whole[20:]
    for damaged in (too_new, other_processor):
        device.write_bytes(damaged)
        assert provide_programs().folder.name.startswith("build")
    shutil.rmtree(prebuilt / "bin")
    assert provide_programs().folder.name.startswith("build")


@pytest.mark.long
def test_the_notebook_sets_up_tests_and_packs(handout, tmp_path):
    notebook = json.loads((handout / "colab.ipynb").read_text())
    nbformat.validate(notebook)
    # Python's zip files, like many, lose the permission to execute.
    archive = shutil.make_archive(tmp_path / "lab", "zip", handout.parent, handout.name)
    work = solution(host="cudaSetDevice(0);")["solve.cu"]
    for cell in notebook["cells"]:
        cell["source"] = cell["source"].replace('HANDOUT = ""', f"HANDOUT = {archive!r}")
        if cell["source"].startswith("%%writefile"):
            cell["source"] = f"{cell['source'].splitlines()[0]}\n{work}"
    notebook["cells"].insert(-1, notebook["cells"][1])  # Setting up again must not bring back the stub.
    (tmp_path / "edited.ipynb").write_text(json.dumps(notebook))

    environment = {name: value for name, value in os.environ.items() if name != "WARPGRADE_PREBUILT"}
    environment |= {"TMPDIR": str(tmp_path), "IPYTHONDIR": str(tmp_path), "NO_COLOR": "1"}
    command = [sys.executable, "-m", "IPython", "edited.ipynb"]
    ran = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "The trial kernel compiles and runs." in ran.stdout
    assert "Building the grader" not in ran.stdout
    assert len(re.findall(r"Total +8 / +8", ran.stdout)) == 2, ran.stdout
    assert zipfile.ZipFile(tmp_path / "hand-in.zip").read("solve.cu").decode() == work
