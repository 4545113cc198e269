#!/usr/bin/env python3
"""Builds the autograder in a bare root file system, and grades with half a CPU and 768 MB:
slow but correct solutions, and then the references.

Usage, as root: gradescope.py ROOT. An existing ROOT is used again. See bare_root.sh for Ubuntu.
"""

import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from generated_class import COURSE, hand_in, layout, solution

BARE_ROOT = Path(__file__).with_name("bare_root.sh")
MEMORY = str(768 << 20)
CGROUPS = Path("/sys/fs/cgroup")
# For each controller of cgroup v1, and for v2: half a CPU, and 768 MB with no swap.
V1 = {
    "cpu": {"cpu.cfs_quota_us": "50000"},
    "memory": {"memory.limit_in_bytes": MEMORY, "memory.swappiness": "0"},
}
V2 = {"": {"cpu.max": "50000 100000", "memory.max": MEMORY, "memory.swap.max": "0"}}


@contextmanager
def container() -> Iterator[list[Path]]:
    groups = []
    own = dict(line.split(":", 2)[1:] for line in Path("/proc/self/cgroup").read_text().splitlines())
    try:
        for controller, limits in (V1 if (CGROUPS / "memory").is_dir() else V2).items():
            # Below our own group where v1 allows it, so that its limits still hold.
            parent = own.get(controller, "/").lstrip("/") if controller else ""
            group = CGROUPS / controller / parent / f"warpgrade-{os.getpid()}"
            group.mkdir()
            groups.append(group)
            for name, value in limits.items():
                (group / name).write_text(value)
        yield groups
    finally:
        for group in groups:
            group.rmdir()


def build_image(root: Path) -> None:
    if not root.exists():
        subprocess.run([BARE_ROOT, "make", root], check=True)
    home = root / "autograder"
    shutil.rmtree(home, ignore_errors=True)
    subprocess.run([*layout.own_command(), "gradescope", "--out", root / "autograder.zip"], check=True)
    with zipfile.ZipFile(root / "autograder.zip") as archive:
        archive.extractall(home / "source")
    shutil.copy(home / "source/run_autograder", home)
    (home / "run_autograder").chmod(0o755)
    start = time.monotonic()
    subprocess.run([BARE_ROOT, "run", root, "bash", "/autograder/source/setup.sh"], check=True)
    print(f"setup.sh took {time.monotonic() - start:.0f} s")
    # An image's layers keep file times to the second.
    for folder in (home, root / "opt"):
        for path in folder.rglob("*"):
            second = int(path.lstat().st_mtime)
            os.utime(path, (second, second), follow_symlinks=False)


def slow_solutions() -> dict[str, str]:
    def sample(name: str, task: str) -> str:
        return (layout.SOURCE / "tests/submissions" / name / COURSE.tasks[task].file).read_text()

    uncoalesced = sample("naive_uncoalesced", "sgemm_fast")
    return {task: solution(task) for task in COURSE.tasks} | {
        "rmm": sample("rmm_direct", "rmm"),
        "sgemm_naive": "#define sgemm_fast sgemm_naive\n" + uncoalesced,
        "sgemm_tiled": "#define sgemm_fast sgemm_tiled\n" + sample("tiled_bank_conflicts", "sgemm_fast"),
        "sgemm_fast": uncoalesced,
        "hgemm": sample("hgemm_wmma_global", "hgemm"),
    }


def grade(root: Path, name: str, sources: dict[str, str]) -> None:
    home = root / "autograder"
    shutil.rmtree(home / "submission", ignore_errors=True)
    hand_in(home / "submission", sources, 1)
    time_of_day = "2026-03-01T18:04:05.123456-08:00"
    metadata = {"created_at": time_of_day, "assignment": {"due_date": time_of_day}, "users": []}
    (home / "submission_metadata.json").write_text(json.dumps(metadata))
    with container() as groups:

        def enter() -> None:
            for group in groups:
                (group / "cgroup.procs").write_text(str(os.getpid()))

        start = time.monotonic()
        subprocess.run([BARE_ROOT, "run", root, "/autograder/run_autograder"], preexec_fn=enter, check=True)
        took = time.monotonic() - start
        peaks = (group / name for group in groups for name in ("memory.max_usage_in_bytes", "memory.peak"))
        peak = max((int(file.read_text()) for file in peaks if file.exists()), default=0)
    score = json.loads((home / "results/results.json").read_text())["score"]
    print(f"{name}: {score:g} points in {took:.0f} s, {peak >> 20} MB at the peak")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    build_image(Path(sys.argv[1]).resolve())
    grade(Path(sys.argv[1]).resolve(), "Slow solutions", slow_solutions())
    grade(Path(sys.argv[1]).resolve(), "References", {task: solution(task) for task in COURSE.tasks})
