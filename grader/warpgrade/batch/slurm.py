"""Runs numbered pieces of work as Slurm job arrays, and submits again those that left no result.

What is finished is told by files alone: a cluster may have no accounting, and `squeue` forgets a job
minutes after its end.
"""

import hashlib
import os
import re
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.setup.steps import announce, run_step

ATTEMPTS = 3  # In a row with no result. A time limit may end a task that was getting on well.
USUAL_ARRAY_SIZE = 32  # Every task counts against a user's limit on jobs, even while it waits.
MAX_ARRAY_SIZE = 1000  # Slurm's default limit.
LONGEST_POLL_SECONDS = 15
SILENT_POLLS = 5  # A busy controller drops queries now and then.


class Cluster:
    """`folder` must be one that the compute nodes see under the same path."""

    def __init__(self, folder: Path, options: Sequence[str] = (), at_once: int | None = None) -> None:
        self.folder = folder.resolve()
        self._options = options
        self._at_once = at_once
        self._job_name = f"warpgrade-{hashlib.sha256(bytes(self.folder)).hexdigest()[:12]}"
        self._queued = self.folder / "queued"  # Holds the name of the cluster, if it is another.
        self._refusal = self.folder / "refusal"

    def _marker(self, index: int) -> Path:
        return self.folder / "finished" / str(index)

    def mark_finished(self, index: int) -> None:
        write_atomically(self._marker(index), "")

    def refuse(self, reason: str) -> None:
        """For a node that is unfit to grade."""
        write_atomically(self._refusal, reason)

    def _is_queued(self) -> bool:
        # SQUEUE_PARTITION and its like would hide jobs, as a hidden partition does without --all.
        unset = [word for name in os.environ if name.startswith("SQUEUE_") for word in ("-u", name)]
        elsewhere = [f"--clusters={name}" for name in self._queued.read_text().split()]
        query = ["squeue", "--all", "--noheader", "--format=%i", f"--name={self._job_name}", *elsewhere]
        # Even with no header, each cluster gets a line.
        return re.search(r"^\d", run_step(["env", *unset, *query]), re.M) is not None

    def _polls(self) -> Iterator[None]:
        """Yields now and then until none of this folder's jobs is in the queue."""
        pause, failures = 0.5, 0
        while True:
            try:
                is_queued, failures = self._is_queued(), 0
                if not is_queued:
                    self._queued.unlink(missing_ok=True)
                    return
            except WarpgradeError:
                failures += 1
                if failures == SILENT_POLLS:
                    raise
            yield
            time.sleep(pause)
            pause = min(pause * 1.1, LONGEST_POLL_SECONDS)

    def wait_for_earlier_jobs(self) -> None:
        """Jobs outlive the command that submitted them, and go on writing results."""
        if self._queued.exists() and shutil.which("squeue"):
            announce(f"Waiting for the jobs of an earlier run. To end them: scancel --name={self._job_name}")
            for _ in self._polls():
                pass

    def _submit(self, indices: Sequence[int], command: Sequence[str]) -> None:
        size = min(len(indices), self._at_once or USUAL_ARRAY_SIZE, MAX_ARRAY_SIZE)
        shares = " ".join(f"'{','.join(map(str, indices[task::size]))}'" for task in range(size))
        script = self.folder / "job.sh"
        call = f'exec {shlex.join(command)} "${{shares[$SLURM_ARRAY_TASK_ID]}}"'
        write_atomically(script, f"#!/bin/bash\numask {_umask():03o}\nshares=({shares})\n{call}\n")
        # A job whose log has no folder fails without a word.
        (self.folder / "logs").mkdir(exist_ok=True)
        write_atomically(self._queued, "")
        array = ["--parsable", f"--array=0-{size - 1}", f"--job-name={self._job_name}"]
        places = [f"--chdir={self.folder}", "--output=logs/%A_%a.log"]
        answer = run_step(["sbatch", *self._options, *array, *places, script])
        if cluster := re.search(r"^\d+;(\S+)$", answer, re.M):
            write_atomically(self._queued, cluster[1])

    def run(self, count: int, command: Sequence[str], on_finished: Callable[[int], None]) -> list[int]:
        """Appends comma-separated indices to `command`. Returns those that never finished."""
        shutil.rmtree(self.folder / "finished", ignore_errors=True)
        missing = list(range(count))

        def collect() -> None:
            for index in [index for index in missing if self._marker(index).exists()]:
                missing.remove(index)
                on_finished(index)

        self._refusal.unlink(missing_ok=True)
        fruitless = 0
        while missing and fruitless < ATTEMPTS:
            before = len(missing)
            self._submit(missing, command)
            for _ in self._polls():
                collect()
            collect()
            if len(missing) == count and self._refusal.exists():
                raise WarpgradeError(f"on the cluster, {self._refusal.read_text(errors='replace')}")
            fruitless = fruitless + 1 if len(missing) == before else 0
            if missing and fruitless < ATTEMPTS:
                announce(f"{len(missing)} left no result. Submitting them again.")
            # One that ends its task must not hold up the same others every time.
            missing.reverse()
        return missing


def _umask() -> int:
    os.umask(mask := os.umask(0o077))
    return mask
