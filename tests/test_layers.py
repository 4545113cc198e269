"""The CPU device's folders form layers: none includes, directly or through others, one that includes it."""

import graphlib
import re
from pathlib import Path

import pytest

DEVICE = Path(__file__).resolve().parent.parent / "grader" / "cpu_device"
INCLUDE = re.compile(r'^\s*#\s*include\s+"([^"]+)"', re.MULTILINE)


def included_folders(root):
    """For each folder, the others whose headers it includes."""
    graph = {}
    for source in root.glob("*/*.[ch]pp"):
        named = [Path(path).parts for path in INCLUDE.findall(source.read_text())]
        assert not any(".." in parts for parts in named), f"{source} includes by a relative path"
        folders = {parts[1] for parts in named if parts[0] == "cpu_device"}
        graph.setdefault(source.parent.name, set()).update(folders - {source.parent.name})
    return graph


def test_no_two_folders_include_each_other():
    graph = included_folders(DEVICE)
    graphlib.TopologicalSorter(graph).prepare()
    assert "ir" in graph["exec"]


def test_a_cycle_through_a_third_folder_is_found(tmp_path):
    for folder, other in ("ab", "bc", "ca"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "file.hpp").write_text(f'#include "cpu_device/{other}/file.hpp"\n')
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(included_folders(tmp_path)).prepare()


def test_observers_know_neither_the_executor_nor_each_other():
    graph = included_folders(DEVICE)
    observers = {"checks", "races", "counters"}
    for folder in observers:
        assert not graph[folder] & (observers | {"exec", "simd", "jit", "engine"}), folder
