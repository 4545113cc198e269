"""Replays on the CPU device what record.py recorded on a GPU."""

import itertools
import subprocess
from pathlib import Path

import pytest
from isa_compare import differences
from isa_families import FAMILIES, RUNTIME_SCENARIOS
from isa_probe import RECORDED, Program, load_recording

from stand_alone import run_program


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("isa") / "cache"


@pytest.mark.parametrize("vectors", ["", "avx2", "portable"], ids=lambda name: name or "widest")
@pytest.mark.parametrize(
    "family", [pytest.param(name, marks=pytest.mark.xdist_group(name)) for name in FAMILIES]
)
def test_instructions_give_what_a_gpu_gives(programs, cache, monkeypatch, family, vectors):
    monkeypatch.setenv("WARPGRADE_SIMD", vectors)
    program = Program(family, list(FAMILIES[family]()), cache.parent)
    recorded = load_recording(RECORDED / f"{family}.xz")
    unrecorded = [probe.name for probe in program.probes if (probe.name, probe.input_digest) not in recorded]
    assert not unrecorded, "run tests/isa/record.py on a GPU"

    run = run_program(programs, cache, program.source, *program.arguments)
    assert (run.code, run.findings) == (0, []), run
    results = program.results()
    wrong = []
    for probe in program.probes:
        found = differences(probe, results[probe.name], recorded[probe.name, probe.input_digest])
        wrong += itertools.islice(found, 3)
    assert not wrong, "\n".join(wrong)


def test_a_difference_names_the_instruction_its_inputs_and_both_results():
    probe = next(probe for probe in FAMILIES["floating"]() if probe.name.startswith("add.rz.f32"))
    expected = load_recording(RECORDED / "floating.xz")[probe.name, probe.input_digest]
    assert list(differences(probe, b"\x01" + expected[1:], expected)) == [
        "add.rz.f32 d, a, b: thread 0, a = 0x0 (0.0), b = 0x0 (0.0): "
        "got 0x1 (1.401298464324817e-45), expected 0x0 (0.0)"
    ]


@pytest.mark.xdist_group("runtime_calls")
@pytest.mark.parametrize("scenario", RUNTIME_SCENARIOS)
def test_runtime_calls_answer_as_cuda_does(programs, cache, scenario):
    run = run_program(programs, cache, Path(__file__).with_name("runtime_calls.cu"), scenario)
    got = run.stdout
    if "release 12." in subprocess.check_output([programs.nvcc, "--version"], text=True):
        # The recording is of CUDA 13, which no longer has an error of its own for a launch's shape.
        got = got.replace("-> cudaErrorInvalidConfiguration", "-> cudaErrorInvalidValue")
        got = got.replace("then cudaErrorInvalidConfiguration", "then cudaErrorInvalidValue")
    assert got.splitlines() == (RECORDED / f"runtime_{scenario}.txt").read_text().splitlines(), run.stderr
