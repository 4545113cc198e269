"""Operand values as bit patterns: the edges of each kind, most telling first, and seeded random ones."""

import itertools
import math
import random
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

CASES = 640  # a multiple of the block size, 128
EDGES_PER_OPERAND = {1: 200, 2: 22, 3: 7, 4: 4}
FLOAT_FORMATS = {"f16": (5, 10), "bf16": (8, 7), "f32": (8, 23), "f64": (11, 52)}


@dataclass(frozen=True)
class Kind:
    bits: int
    edges: list[int]
    draw: Callable[[random.Random], int]


def encode(kind, value):
    if kind == "bf16":
        return encode("f32", value) >> 16
    try:
        return int.from_bytes(struct.pack({"f16": "<e", "f32": "<f", "f64": "<d"}[kind], value), "little")
    except OverflowError:
        return encode(kind, math.copysign(math.inf, value))


def decode(kind, bits):
    if kind == "bf16":
        return decode("f32", bits << 16)
    code = {"f16": "<e", "f32": "<f", "f64": "<d"}[kind]
    return struct.unpack(code, bits.to_bytes(struct.calcsize(code), "little"))[0]


def _integer(bits):
    top, mask = 1 << (bits - 1), (1 << bits) - 1
    edges = [0, -1, top, top - 1, 1, 0x9E3779B97F4A7C15, -7, 2, 3, top + 1, -2, 255, 128, 1 << bits // 2]
    edges += [(1 << bits // 2) - 1, 0x800000, 0x7FFFFF, 0x5555555555555555, 31, 32, -128, 10]
    for power in (7, 8, 11, 15, 16, 24, 25, 31, 32, 53, 54):
        edges += [sign * ((1 << power) + step) for sign in (1, -1) for step in (-1, 0, 1, 3)]
    edges += [(1 << 62) + (1 << 38) + 1, (1 << 30) + (1 << 22) + 1, 65519, 65520]  # rounding twice goes wrong

    def draw(rng):
        value = rng.getrandbits(bits) >> rng.choice((0, 0, rng.randrange(bits)))
        return rng.choice((value, -value)) & mask

    return Kind(bits, list(dict.fromkeys(edge & mask for edge in edges)), draw)


def _float(kind):
    exponent, mantissa = FLOAT_FORMATS[kind]
    sign, normal = 1 << (exponent + mantissa), 1 << mantissa
    infinity, one = sign - normal, encode(kind, 1.0)
    nan = infinity | normal >> 1
    edges = [0, one + 1, nan | 5, sign | infinity, sign | (normal - 1), infinity - 1, sign | (one - 1)]
    edges += [sign, infinity, one, sign | one, 1, normal, sign | infinity | 3, sign | (infinity - 1), one - 1]
    edges += [normal - 1, sign | normal, one - (mantissa + 1) * normal]
    values = [0.5, 3.0, -2.5, 0.1, 1.5, 2.0, 2.5, 3.5, 0.75, 127.5, 128.5, 255.5, 256.0, 32767.5, 32768.0]
    values += [
        65504.0,
        65519.0,
        65520.0,
        65535.5,
        1e-5,
        6e-8,
        1e-39,
        1e38,
        3.4028235677973366e38,
        1e300,
        math.pi,
    ]
    values += [2.0**power for power in (-150, -149, -127, -126, -25, -24, -14, 23, 31, 32, 63, 64, 126, 127)]
    values += [1 + 2.0**-power for power in (8, 11, 24)] + [1 + 3 * 2.0**-power for power in (8, 11, 24)]
    values += [1 + 2.0**-power + 2.0**-40 for power in (8, 11)]
    values += [2.0**31 - 0.5, 2.0**32 - 0.5, 2.0**-126 * (1 - 2.0**-26), 126.5, 130.0, 149.0]
    edges += [encode(kind, v) for v in values] + [encode(kind, -v) for v in values] + [sign - 1, infinity | 1]

    def draw(rng):
        if rng.randrange(4) == 0:
            return rng.getrandbits(exponent + mantissa + 1)
        return rng.getrandbits(1) * sign | one + rng.randrange(-5, 7) * normal | rng.getrandbits(mantissa)

    return Kind(exponent + mantissa + 1, list(dict.fromkeys(edges)), draw)


def _pair(half):
    edges = [low | high << 16 for low, high in zip(half.edges, half.edges[3:] + half.edges[:3], strict=True)]
    return Kind(32, edges, lambda rng: half.draw(rng) | half.draw(rng) << 16)


def _among(values):
    return Kind(32, values, lambda rng: rng.choice(values))


KINDS = {f"b{bits}": _integer(bits) for bits in (8, 16, 32, 64)} | {k: _float(k) for k in FLOAT_FORMATS}
KINDS |= {f"{kind}x2": _pair(KINDS[kind]) for kind in ("f16", "bf16")}
KINDS |= {
    "pred": Kind(8, [0, 1], lambda rng: rng.getrandbits(1)),
    "shift": _among(
        [0, 5, 32, 31, 64, 255, 264, 1, 8, 15, 16, 17, 24, 33, 40, 63, 65, 256, 2**31, 2**32 - 1]
    ),
    "field": _among([0, 5, 32, 31, 64, 255, 1, 8, 15, 16, 17, 24, 33, 40, 63, 65]),
    "lane": _among([0, 1, 31, 16, 2, 7, 15, 3, 4, 8, 17, 30]),
    "offset": _among([0, 1, 2**32 - 1, 2, 2**32 - 3, 5, 17, 31]),
    "clamp": _among([0x1F, 0, 0x101F, 0x1000, 0x181F, 0x1800, 0x1C1F, 0x1E1F, 0x1F1F, 0x0F, 0x1807]),
    "few": _among([0, 1, 2, 7]),
    "angle": Kind(
        32,
        [encode("f32", v) for v in (0.0, -0.0, math.inf, -math.inf, math.nan, 1e-40, math.pi, -math.pi / 2)],
        lambda rng: encode("f32", (rng.random() * 2 - 1) * math.pi),
    ),
}


def kind_of(ptx_type):
    """Signed and unsigned integers share their values."""
    return ptx_type if ptx_type in KINDS else f"b{ptx_type[1:]}"


@cache
def operand_table(operands):
    """Every combination of the first edges, then a mix of random values and edges, in 8-byte slots."""
    kinds = [KINDS[name] for name in operands]
    rng = random.Random(" ".join(operands))
    rows = list(itertools.product(*(kind.edges[: EDGES_PER_OPERAND[len(kinds)]] for kind in kinds)))
    # One operand needs fewer random values, and repeats cost the recording nothing.
    distinct = CASES // 2 if len(kinds) == 1 else CASES
    while len(rows) < distinct:
        rows.append([rng.choice(k.edges) if rng.randrange(5) == 0 else k.draw(rng) for k in kinds])
    cases = itertools.islice(itertools.cycle(rows), CASES)
    return tuple(struct.pack(f"<{len(row)}Q", *row) for row in cases)
