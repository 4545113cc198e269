"""Fixtures that drive warpgrade as its users do.

The programs are built once, when a test first needs them. WARPGRADE_PREBUILT=build takes them as they are.
"""

import collections
import functools
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from courses import copy_shipped_assignment
from warpgrade import layout
from warpgrade.setup.programs import provide_programs


@functools.cache
def has_gpu():
    listing = shutil.which("nvidia-smi") and subprocess.run(["nvidia-smi", "-L"], capture_output=True).stdout
    return bool(listing) and listing.startswith(b"GPU ")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Takes the mark `long(except_every=n)` off a test's first case, and off every nth after it."""
    numbers = collections.defaultdict(itertools.count)
    for item in items:
        mark = item.get_closest_marker("long")
        step = mark and not item.get_closest_marker("gpu") and mark.kwargs.get("except_every")
        if step and next(numbers[item.function]) % step == 0:
            item.own_markers.remove(mark)


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_gpu():
        pytest.skip("needs a GPU")


@pytest.fixture(scope="session")
def root():
    """The checkout."""
    return layout.SOURCE


@pytest.fixture(scope="session")
def programs():
    """`.folder`, `.judge`, `.runner` and `.nvcc`. Every copy of the grader that a test starts uses them."""
    built = provide_programs()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("WARPGRADE_PREBUILT", str(built.folder))
        patch.setenv("WARPGRADE_NVCC", str(built.nvcc))
        patch.setenv("WARPGRADE_CXX", str(built.host_compiler))
        patch.setenv("PYTHON", sys.executable)  # For make.
        yield built


@pytest.fixture(scope="session")
def warpgrade(programs, root):
    """warpgrade("grade", folder, "--task", "rmm", cwd=..., env={...}) gives the finished process."""

    def call(*words, cwd=root, env=None, **options):
        return subprocess.run(
            [*layout.own_command(), *map(str, words)],
            cwd=cwd,
            env={**os.environ, **(env or {})},
            capture_output=True,
            text=True,
            **{"timeout": 600, **options},
        )

    return call


@pytest.fixture(scope="session")
def grade(warpgrade, tmp_path_factory):
    """grade(folder, "--task", "rmm") gives the JSON report, from the CPU device unless `device` differs."""

    def call(folder, *words, device="cpu", **options):
        report = tmp_path_factory.mktemp("report") / "report.json"
        result = warpgrade("grade", folder, "--device", device, "--json", report, *words, **options)
        assert report.exists(), result.stdout + result.stderr
        return json.loads(report.read_text())

    return call


@pytest.fixture(scope="session")
def common_cache(tmp_path_factory):
    """One for all of a run's workers."""
    own = tmp_path_factory.getbasetemp()
    cache = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "common_cache"
    cache.mkdir(exist_ok=True)
    return cache


@pytest.fixture(scope="session")
def small_sizes(common_cache, tmp_path_factory):
    """Options that grade by the shipped assignment at small sizes, where the size is not the point."""
    folder = copy_shipped_assignment(tmp_path_factory.mktemp("small"))
    (folder / ".warpgrade").symlink_to(common_cache)
    return "--assignment", folder


@pytest.fixture
def own_course(submission, grade):
    """own_course(files)(solution, "--seed", 2) gives the only task's report. `.folder` is the course's."""

    def make(files):
        def call(solution, *words, **options):
            (task,) = grade(submission(solution), "--assignment", call.folder, *words, **options)["tasks"]
            return task

        call.folder = submission(files)
        return call

    return make


@pytest.fixture
def submission(tmp_path):
    """submission({"sgemm_naive.cu": text, "deep/x.h": b"bytes", "y.cu": a_path}) gives a new folder."""
    numbers = itertools.count()

    def write(files):
        folder = tmp_path / f"submission{next(numbers)}"
        folder.mkdir()
        for name, content in files.items():
            if isinstance(content, Path):
                content = content.read_bytes()
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return write
