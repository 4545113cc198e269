"""The judge's profile of a task, the one before it, and the words that both the terminal and the page use."""

import contextlib
import hashlib
import json
from pathlib import Path
from typing import TypedDict

from warpgrade.files import write_atomically
from warpgrade.report import Finding
from warpgrade.terminal.details import milliseconds

# What the call's time holds beside its kernels.
OTHER_PARTS = ("launches", "copies", "calls", "printf", "host")


class Line(TypedDict):
    file: str
    line: int
    share: float


class Array(TypedDict):
    name: str
    memory: str
    touch: str
    lines: list[int]
    requests: float
    per_request: float
    least_per_request: float


class Unit(TypedDict):
    name: str
    load: float


class Roofline(TypedDict):
    operations_per_byte: float
    operations_per_second: float
    peak_operations_per_second: float
    bytes_per_second: float
    peak_bytes_per_second: float


class Kernel(TypedDict):
    name: str
    launches: int
    cut_short: bool
    grid: list[int]
    block: list[int]
    ms: float
    registers: int
    spill_bytes: int
    shared_bytes: int
    warps: float
    most_warps: float
    limit: str
    waves: float
    units: list[Unit]
    roofline: Roofline
    arrays: list[Array]
    lines: list[Line]


class Profile(TypedDict):
    task: str
    size: str
    gpu: str
    ms: float
    reference_ms: float
    breakdown: dict[str, float]
    sampled: bool
    kernels: list[Kernel]
    advice: list[Finding]
    file_hashes: dict[str, str]


def exchange_for_earlier(profile: Profile, folder: Path, cache: Path) -> Profile | None:
    """Keeps the profile, and gives the last one of other code in that folder."""
    key = f"{folder.resolve()} {profile['task']} {profile['size']} {profile['gpu']}"
    path = cache / "profiles-1" / hashlib.sha256(key.encode(errors="replace")).hexdigest()
    kept: list[Profile] = []
    with contextlib.suppress(OSError, ValueError):
        kept = json.loads(path.read_text(encoding="utf-8"))
    earlier = next((each for each in kept if each["file_hashes"] != profile["file_hashes"]), None)
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, json.dumps([profile, earlier] if earlier else [profile]))
    return earlier


def earlier_kernel(kernel: Kernel, earlier: Profile | None) -> Kernel | None:
    kernels = earlier["kernels"] if earlier else []
    return next((each for each in kernels if each["name"] == kernel["name"]), None)


def headline(profile: Profile, earlier: Profile | None) -> list[str]:
    ms = profile["ms"]
    lines = [
        f"{milliseconds(ms)} on the modelled {profile['gpu']}, "
        f"{ms / profile['reference_ms']:.2f} times the reference's time."
    ]
    if earlier:
        change = ms / earlier["ms"] - 1
        how = f"{abs(change):.0%} {'more' if change > 0 else 'less'}" if abs(change) >= 0.005 else "the same"
        lines.append(f"Before your last change it took {milliseconds(earlier['ms'])}; now it takes {how}.")
    parts = {name: profile["breakdown"].get(name, 0) / ms for name in OTHER_PARTS}
    if large := [f"{name} {share:.0%}" for name, share in parts.items() if share >= 0.05]:
        lines.append(f"Outside the kernels: {', '.join(large)}.")
    if profile["sampled"]:
        lines.append("Only a few blocks were run, and their results were not checked.")
    if any(kernel["cut_short"] for kernel in profile["kernels"]):
        lines.append("Those blocks were stopped before their end, so the true time is longer.")
    return lines


def facts(kernel: Kernel, earlier: Kernel | None) -> dict[str, str]:
    """With the earlier value beside each one that has changed."""
    now, before = _facts(kernel), _facts(earlier or kernel)
    return {
        name: text if text == before[name] else f"{text} (was {before[name]})" for name, text in now.items()
    }


def _facts(kernel: Kernel) -> dict[str, str]:
    def shape(sides: list[int]) -> str:
        return " x ".join(map(str, sides)).removesuffix(" x 1").removesuffix(" x 1")

    spills = f", and {kernel['spill_bytes']} bytes spilled" if kernel["spill_bytes"] else ""
    return {
        "Time": milliseconds(kernel["ms"])
        + (f" in {kernel['launches']} launches" * (kernel["launches"] > 1)),
        "Launch": f"{shape(kernel['grid'])} blocks of {shape(kernel['block'])} threads, "
        f"{kernel['waves']:.2f} waves",
        "Registers": f"{kernel['registers']} a thread{spills}",
        "Shared memory": f"{kernel['shared_bytes']} bytes a block",
        "Occupancy": f"{kernel['warps']:.0f} of {kernel['most_warps']:.0f} warps, "
        f"limited by {kernel['limit']}",
    }


def cost_of(array: Array) -> str:
    """Of one request, in the hardware's own unit."""
    actual, least = array["per_request"], array["least_per_request"]
    if array["memory"] == "shared":
        return f"{actual / least:.1f}-way conflict" if actual > 1.05 * least else "no conflict"
    return f"{actual:.1f} sectors" + (f", where {least:.1f} would do" if actual > 1.05 * least else "")


def roofline_sentence(roofline: Roofline) -> str:
    memory = (
        f"{roofline['bytes_per_second'] / roofline['peak_bytes_per_second']:.0%} of device memory's bandwidth"
    )
    peak = roofline["peak_operations_per_second"]
    if not peak:
        return f"It does no arithmetic, and uses {memory}."
    memory_roof = roofline["operations_per_byte"] * roofline["peak_bytes_per_second"]
    return (
        f"{roofline['operations_per_second'] / 1e12:.3g} of {peak / 1e12:.3g} trillion operations a second, "
        f"and {memory}. At {roofline['operations_per_byte']:.1f} operations a byte, the roof is "
        f"{'memory' if memory_roof < peak else 'arithmetic'}."
    )
