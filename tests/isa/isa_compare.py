"""Compares a probe's output with the GPU's, and words each difference."""

import math
import struct

from isa_matrix import TRIALS
from isa_values import FLOAT_FORMATS, KINDS, decode


def _floats(kind, bits):
    """The numbers in a value: two for a packed pair, none for an integer."""
    if kind.endswith("x2"):
        return [decode(kind[:-2], bits >> shift & 0xFFFF) for shift in (0, 16)]
    return [decode(kind, bits)] if kind in FLOAT_FORMATS else []


def _shown(kind, bits):
    numbers = _floats("f32" if kind == "angle" else kind, bits)
    return f"{bits:#x}" + (f" ({', '.join(map(repr, numbers))})" if numbers else "")


def _close(tolerance, got, expected):
    if math.isnan(expected):
        return math.isnan(got)
    return math.isclose(got, expected, rel_tol=tolerance.relative, abs_tol=tolerance.absolute)


def _tolerated(probe, unit, got, expected):
    tolerance = probe.tolerance
    if not tolerance or (tolerance.units is not None and unit not in tolerance.units):
        return False
    pairs = zip(_floats(probe.result, got), _floats(probe.result, expected), strict=True)
    return all(_close(tolerance, *pair) for pair in pairs)


def _inputs(probe, unit, offset):
    if not probe.operands:
        trial = TRIALS[unit] if len(probe.inputs) == len(TRIALS) else "byte positions"
        return f"{trial}, output byte {offset}"
    values = struct.unpack(f"<{len(probe.operands)}Q", probe.inputs[unit])
    named = zip("abce", probe.operands, values, strict=False)
    return f"thread {unit}, " + ", ".join(f"{name} = {_shown(kind, bits)}" for name, kind, bits in named)


def differences(probe, got, expected):
    assert len(got) == len(expected), f"{probe.name}: the output is cut short"
    if got == expected:
        return
    width = KINDS[probe.result].bits // 8
    for start in range(0, len(expected), width):
        ours, theirs = (int.from_bytes(data[start : start + width], "little") for data in (got, expected))
        unit, offset = divmod(start, probe.output_bytes)
        if ours != theirs and not _tolerated(probe, unit, ours, theirs):
            yield (
                f"{probe.name}: {_inputs(probe, unit, offset)}: "
                f"got {_shown(probe.result, ours)}, expected {_shown(probe.result, theirs)}"
            )
