"""Chooses where a class is graded, so that its grades never mix measured and modelled runtime."""

from dataclasses import dataclass

from warpgrade.assignment import Assignment, target_architecture
from warpgrade.batch.store import Store
from warpgrade.errors import WarpgradeError
from warpgrade.report import Machine

SOURCES = {"gpu": "measured", "model": "modelled"}


@dataclass
class Devices:
    device: str  # "gpu" or "cpu".
    runtime: str  # A key of SOURCES.


def usable_gpus(machine: Machine, assignment: Assignment) -> list[int]:
    """Those that the assignment can run on, and of one model, so that everyone is timed alike."""
    needed = target_architecture(assignment.settings)
    gpus = [gpu for gpu in machine["gpus"] if gpu["architecture"] >= needed]
    return [gpu["index"] for gpu in gpus if gpu["name"] == gpus[0]["name"]]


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
    store.update_state({"device": device, "runtime": runtime})
    return Devices(device, runtime)
