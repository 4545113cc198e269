"""Several GPUs and several clusters, which no test machine has. Stand-ins record what they are asked."""

import os
import threading
from dataclasses import dataclass

import pytest

from warpgrade.batch.devices import shared_gpus, usable_gpus
from warpgrade.batch.local import run_here
from warpgrade.batch.slurm import Cluster
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Options


def test_a_class_is_timed_on_one_model_of_gpu_that_is_new_enough():
    cards = [("T4", 75), ("A100", 80), ("H100", 90), ("A100", 80)]
    gpus = [{"index": n, "name": name, "architecture": sm} for n, (name, sm) in enumerate(cards)]
    assert usable_gpus({"gpus": gpus}, 80) == [1, 3]


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    def write(name, script):
        (tmp_path / name).write_text(f"#!/bin/sh\ncd {tmp_path}\n{script}\n")
        (tmp_path / name).chmod(0o755)

    return write


def test_a_gpu_in_exclusive_mode_is_passed_over_or_refused(stand_in):
    stand_in("nvidia-smi", "echo GPU-a, Exclusive_Process; echo GPU-b, Default")
    machine = {"gpus": [{"index": 0, "uuid": "GPU-a"}, {"index": 1, "uuid": "GPU-b"}]}
    assert shared_gpus(machine, [0, 1]) == [1]
    with pytest.raises(WarpgradeError, match="nvidia-smi -i GPU-a -c DEFAULT"):
        shared_gpus(machine, [0])


def test_jobs_are_followed_on_the_cluster_that_took_them(stand_in, tmp_path):
    stand_in("sbatch", 'echo "$@" >>submitted; echo "7;far"')
    # The job is in that cluster's queue at the first look, and has finished by the second.
    stand_in(
        "squeue",
        """case "$*" in *--all*--clusters=far*) echo CLUSTER: far;; *) exit;; esac
        if [ -e seen ]; then mkdir slurm/finished; touch slurm/finished/0; else touch seen; echo 7_0; fi""",
    )
    assert Cluster(tmp_path / "slurm", ["-M", "near,far"]).run(1, ["true"], lambda index: None) == []
    assert (tmp_path / "submitted").read_text().count("--array=0-0") == 1


def test_jobs_at_work_are_spread_evenly_over_the_gpus():
    all_started, used = threading.Barrier(4, timeout=60), []

    @dataclass
    class Recorder:
        options: Options

        def grade(self, job, gpu):
            all_started.wait()
            return gpu

        def save(self, job, gpu):
            used.append(gpu)

    run_here(Recorder(Options()), range(4), 4, [1, 3], on_finished=lambda index: None)
    assert sorted(used) == [1, 1, 3, 3]
