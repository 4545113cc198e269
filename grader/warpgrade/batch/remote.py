"""Grades jobs on a Slurm cluster: what the submitting command does, and what each array task does."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

from warpgrade import assignment, cli, layout
from warpgrade.batch import devices
from warpgrade.batch.jobs import Job, Worker
from warpgrade.batch.slurm import ATTEMPTS, Cluster
from warpgrade.batch.store import Store, read_json, write_json
from warpgrade.errors import WarpgradeError
from warpgrade.grading import Grader, Options, machine
from warpgrade.setup.programs import Programs

MANIFEST = "manifest.json"


def run_on_cluster(
    worker: Worker, jobs: Sequence[Job], cluster: Cluster, on_finished: Callable[[int], None]
) -> None:
    options, programs = worker.options, worker.grader.programs
    manifest = {
        "assignment": str(worker.grader.assignment.root),
        "programs": list(map(str, programs)),
        "out": str(worker.store.root),
        "device": options.device,
        "runtime": options.runtime,
        "reuse": options.reuse,
        "keep_higher": worker.keep_higher,
        "protect": [str(path.resolve()) for path in options.protect],
        "jobs": [asdict(job) for job in jobs],
    }
    write_json(cluster.folder / MANIFEST, manifest)
    python = ["env", f"PYTHONPATH={layout.PACKAGE.parent}", sys.executable, "-m", __name__]
    for index in cluster.run(len(jobs), [*python, str(cluster.folder)], on_finished):
        reason = f"Slurm gave no result in {ATTEMPTS} attempts. See {cluster.folder / 'logs'}."
        worker.save(jobs[index], worker.failure(jobs[index], reason))


def _array_task(folder: str, indices: str) -> int:
    """Safe to run twice, as Slurm does when it requeues a job."""
    cluster = Cluster(Path(folder))
    manifest = read_json(cluster.folder / MANIFEST)
    grader = Grader(assignment.load(Path(manifest["assignment"])), Programs(*map(Path, manifest["programs"])))
    options = Options(
        mode="staff",
        device=manifest["device"],
        runtime=manifest["runtime"],
        reuse=manifest["reuse"],
        protect=[Path(path) for path in manifest["protect"] if Path(path).exists()],
        threads=int(os.environ.get("SLURM_CPUS_PER_TASK", 1)),
    )
    try:
        worker = Worker.make(grader, Store(Path(manifest["out"])), options, manifest["keep_higher"])
        if options.device == "gpu":
            node = machine(grader.programs, grader.assignment.cache)
            devices.shared_gpus(node, [gpu["index"] for gpu in node["gpus"][:1]])
    except WarpgradeError as error:
        cluster.refuse(str(error))  # If other nodes are fit, the work is submitted again.
        raise
    for index in map(int, indices.split(",")):
        job = Job(**manifest["jobs"][index])
        worker.save(job, worker.grade(job))
        cluster.mark_finished(index)
    return 0


if __name__ == "__main__":
    sys.exit(cli.exit_status(lambda: _array_task(*sys.argv[1:])))
