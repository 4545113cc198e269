"""A real one-node Slurm that listens on loopback alone, with a pretend GPU."""

import contextlib
import os
import shutil
import socket
import stat
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

PATH = f"{os.environ['PATH']}:/usr/sbin"

SETTINGS = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket={folder}/munge.socket
StateSaveLocation={folder}/state
SlurmdSpoolDir={folder}/spool
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 Gres=gpu:1 State=UNKNOWN
PartitionName=grading Nodes=ALL Default=YES Hidden=YES State=UP
"""


def free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.1)


@contextlib.contextmanager
def daemon(command: list[str], folder: Path, environment: dict[str, str]) -> Iterator[None]:
    with (folder / f"{command[0]}.log").open("w") as log:
        process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
    try:
        yield
    finally:
        process.terminate()
        process.wait()


def obstacle() -> str:
    """Why no cluster can run here, if none can."""
    if not all(shutil.which(name, path=PATH) for name in ("slurmd", "slurmctld", "sbatch", "munged")):
        return "needs Slurm: apt-get install --no-install-recommends slurm-wlm munge"
    return "" if os.geteuid() == 0 else "slurmd needs root"


@contextlib.contextmanager
def running_cluster() -> Iterator[dict[str, str]]:
    """Yields the environment in which Slurm's commands reach it."""
    if reason := obstacle():
        raise SystemExit(reason)
    with contextlib.ExitStack() as stack:
        # munged wants every folder above its socket open to all, which pytest's are not.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp", prefix="slurm")))
        folder.chmod(0o755)
        for name in ("state", "spool"):
            (folder / name).mkdir()
        host = socket.gethostname().split(".")[0]
        (folder / "slurm.conf").write_text(SETTINGS.format(host=host, ports=free_ports(), folder=folder))
        os.mknod(folder / "gpu0", stat.S_IFCHR | 0o666, os.stat(os.devnull).st_rdev)
        (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu0\n")
        environment = {**os.environ, "PATH": PATH, "SLURM_CONF": str(folder / "slurm.conf")}

        def call(*command: str) -> str:
            return subprocess.run(command, env=environment, capture_output=True, text=True).stdout.strip()

        call("mungekey", "--create", f"--keyfile={folder}/munge.key")
        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed"))
        munged = ["munged", "--foreground", f"--socket={folder}/munge.socket", *files]
        stack.enter_context(daemon(munged, folder, environment))
        wait_until((folder / "munge.socket").exists, "munged")
        for name in ("slurmctld", "slurmd"):
            stack.enter_context(daemon([name, "-D"], folder, environment))
        wait_until(lambda: call("sinfo", "--all", "--noheader", "--format=%t") == "idle", "the node")
        try:
            yield {name: environment[name] for name in ("PATH", "SLURM_CONF")}
        finally:
            call("scancel", "--partition=grading")
            wait_until(lambda: not call("squeue", "--all", "--noheader"), "the jobs to end")
