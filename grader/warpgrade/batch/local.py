"""Grades jobs on this machine's cores and GPUs."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import replace

from warpgrade.batch.jobs import Job, Worker
from warpgrade.machine import usable_cores
from warpgrade.protection import protect

BYTES_PER_JOB = 1 << 30  # A compiler, or a timed size on the CPU device, takes up to this.


def default_jobs(worker: Worker) -> int:
    memory = protect(worker.grader.programs)["memory_bytes"]  # Within a container or a Slurm job, its limit.
    return max(1, min(usable_cores(), memory // BYTES_PER_JOB))


def run_here(
    worker: Worker,
    jobs: Sequence[Job],
    at_once: int | None,
    gpus: Sequence[int],
    on_finished: Callable[[int], None],
) -> None:
    """Each job goes to the GPU with the fewest. There, the judge lets one be timed at a time."""
    at_once = min(at_once or default_jobs(worker), len(jobs))
    worker = replace(worker, options=worker.options._replace(threads=max(1, usable_cores() // at_once)))
    load = Counter(dict.fromkeys(gpus or [0], 0))
    lock, interrupted = threading.Lock(), threading.Event()

    def work(index: int) -> int:
        with lock:
            gpu = min(load, key=load.__getitem__)
            load[gpu] += 1
        graded = worker.grade(jobs[index], gpu)
        with lock:
            load[gpu] -= 1
        # Ctrl-C reaches the judges too, and what they say after it is no grade.
        if not interrupted.is_set():
            worker.save(jobs[index], graded)
        return index

    pool = ThreadPoolExecutor(at_once)
    try:
        for future in as_completed([pool.submit(work, index) for index in range(len(jobs))]):
            on_finished(future.result())
    finally:
        interrupted.set()
        pool.shutdown(cancel_futures=True)
