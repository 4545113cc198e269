"""Runs numbered pieces of work as Slurm job arrays, and submits again those that left no result.

What is finished is told by files alone: a cluster may have no accounting, and `squeue` forgets a job
minutes after its end.
"""

import hashlib
import shlex
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from warpgrade.errors import WarpgradeError
from warpgrade.files import write_atomically
from warpgrade.setup.steps import announce, run_step

ATTEMPTS = 3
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
        self._queued = self.folder / "queued"

    def _marker(self, index: int) -> Path:
        return self.folder / "finished" / str(index)

    def mark_finished(self, index: int) -> None:
        write_atomically(self._marker(index), "")

    def _polls(self) -> Iterator[None]:
        """Yields now and then until none of this folder's jobs is in the queue."""
        pause, failures = 0.5, 0
        while True:
            try:
                jobs = run_step(["squeue", "--noheader", "--format=%i", f"--name={self._job_name}"])
                failures = 0
                if not jobs.strip():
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
        size = min(len(indices), MAX_ARRAY_SIZE)
        shares = " ".join(f"'{','.join(map(str, indices[task::size]))}'" for task in range(size))
        script = self.folder / "job.sh"
        call = f'exec {shlex.join(command)} "${{shares[$SLURM_ARRAY_TASK_ID]}}"'
        write_atomically(script, f"#!/bin/bash\nshares=({shares})\n{call}\n")
        # A job whose log has no folder fails without a word.
        (self.folder / "logs").mkdir(exist_ok=True)
        self._queued.touch()
        limit = f"%{self._at_once}" if self._at_once else ""
        run_step(
            [
                *("sbatch", *self._options, f"--array=0-{size - 1}{limit}", f"--job-name={self._job_name}"),
                *(f"--chdir={self.folder}", "--output=logs/%A_%a.log", script),
            ]
        )

    def run(self, count: int, command: Sequence[str], on_finished: Callable[[int], None]) -> list[int]:
        """Appends comma-separated indices to `command`. Returns those that never finished."""
        shutil.rmtree(self.folder / "finished", ignore_errors=True)
        missing = list(range(count))

        def collect() -> None:
            for index in [index for index in missing if self._marker(index).exists()]:
                missing.remove(index)
                on_finished(index)

        for attempt in range(ATTEMPTS):
            if not missing:
                break
            if attempt:
                announce(f"{len(missing)} left no result. Submitting them again.")
            self._submit(missing, command)
            for _ in self._polls():
                collect()
            collect()
        return missing
