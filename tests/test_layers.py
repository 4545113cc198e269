"""The CPU device's folders form layers. Each one's main header lists what it may include."""

import graphlib
import re
from pathlib import Path

import pytest

DEVICE = Path(__file__).resolve().parent.parent / "grader" / "cpu_device"
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+/[^"]+)"', re.MULTILINE)
MAY_USE = re.compile(r"^// May use: (.*)\.$", re.MULTILINE)
FOLDERS = sorted({source.parent.name for source in DEVICE.glob("*/*.[ch]pp")})


def allowed(folder):
    lists = [line for header in folder.glob("*.hpp") for line in MAY_USE.findall(header.read_text())]
    assert len(lists) == 1, f'exactly one header in {folder.name}/ must have a line "// May use: a, b."'
    return set(lists[0].split(", "))


def included(folder):
    """Other folders of the device, and other parts of the grader."""
    paths = [Path(path) for source in folder.glob("*.[ch]pp") for path in INCLUDE.findall(source.read_text())]
    assert not any(".." in path.parts for path in paths), f"{folder.name}/ includes by a relative path"
    return {path.parts[1 if path.parts[0] == "cpu_device" else 0] for path in paths} - {folder.name}


@pytest.mark.parametrize("name", FOLDERS)
def test_a_folder_includes_what_its_main_header_lists(name):
    assert included(DEVICE / name) == allowed(DEVICE / name)


def test_no_folder_may_use_one_that_may_use_it():
    order = list(
        graphlib.TopologicalSorter({name: allowed(DEVICE / name) for name in FOLDERS}).static_order()
    )
    assert order.index("ir") < order.index("exec") < order.index("server")


def test_observers_know_neither_the_executor_nor_each_other():
    observers = {"checks", "races", "counters"}
    for name in observers:
        assert not allowed(DEVICE / name) & (observers | {"exec", "simd", "jit", "engine"}), name
