"""Chooses where a class is graded, so that its grades never mix measured and modelled runtime."""

import shutil
import subprocess
from dataclasses import dataclass
from typing import cast

from warpgrade.batch.store import State, Store
from warpgrade.errors import WarpgradeError
from warpgrade.report import Machine

SOURCES = {"gpu": "measured", "model": "modelled"}


@dataclass
class Devices:
    device: str  # "gpu" or "cpu".
    runtime: str  # A key of SOURCES.


def usable_gpus(machine: Machine, architecture: int) -> list[int]:
    """Those that the assignment can run on, and of one model, so that everyone is timed alike."""
    gpus = [gpu for gpu in machine["gpus"] if gpu["architecture"] >= architecture]
    return [gpu["index"] for gpu in gpus if gpu["name"] == gpus[0]["name"]]


def shared_gpus(machine: Machine, indices: list[int]) -> list[int]:
    """Those that several processes may use, as a solution and the reference do while they are timed."""
    if not (indices and shutil.which("nvidia-smi")):
        return indices
    query = ["nvidia-smi", "--query-gpu=uuid,compute_mode", "--format=csv,noheader"]
    listing = subprocess.run(query, capture_output=True, text=True, check=False).stdout
    modes = dict(line.partition(", ")[::2] for line in listing.splitlines())
    uuids = {gpu["index"]: gpu["uuid"] for gpu in machine["gpus"]}
    shared = [i for i in indices if not modes.get(uuids[i], "").startswith(("Exclusive", "Prohibited"))]
    if not shared:
        uuid = uuids[indices[0]]
        raise WarpgradeError(
            f"the GPU's compute mode is {modes[uuid]}, and timing needs two processes on it at once. "
            f"Have it set to the default (as root: nvidia-smi -i {uuid} -c DEFAULT), ask the cluster for "
            "a GPU in shared mode with --sbatch, or have runtime modelled with --device cpu."
        )
    return shared


def choose(store: Store, device: str, has_gpu: bool, runtime: str) -> Devices:
    """`device` is the TA's choice and `runtime` the assignment's. The folder's first grades settle both."""
    settled = store.state() if any((store.root / "results").glob("*.json")) else {}
    if device == "auto":
        device = settled.get("device") or ("gpu" if has_gpu else "cpu")
    if runtime == "auto":
        runtime = "gpu" if device == "gpu" else "model"
    if settled.get("runtime", runtime) != runtime:
        raise WarpgradeError(
            f"the runtime points in {store.root} are {SOURCES[settled['runtime']]}, and this run's would be "
            f"{SOURCES[runtime]}. One class never mixes the two. To start anew, give --out a new folder."
        )
    store.update_state(cast(State, {"device": device, "runtime": runtime}))
    return Devices(device, runtime)
