"""Several GPUs, which no test machine has: the judge's place is taken by a record of what it was asked."""

import threading
from dataclasses import dataclass
from pathlib import Path

from warpgrade.assignment import Assignment
from warpgrade.batch.devices import usable_gpus
from warpgrade.batch.local import run_here
from warpgrade.grading import Options


def test_a_class_is_timed_on_one_model_of_gpu_that_is_new_enough():
    cards = [("T4", 75), ("A100", 80), ("H100", 90), ("A100", 80)]
    gpus = [{"index": n, "name": name, "architecture": sm} for n, (name, sm) in enumerate(cards)]
    assert usable_gpus({"gpus": gpus}, Assignment(Path(), {"target": {"architecture": 80}}, {})) == [1, 3]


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
