"""Tables of the warp-wide matrix instructions. Each probe's output is every lane's raw registers."""

import math
import random
import re
from functools import cache

from isa_probe import Probe, Tolerance
from isa_scalar import expand
from isa_values import encode

BITS = {
    "b1": 1,
    "s4": 4,
    "u4": 4,
    "s8": 8,
    "u8": 8,
    "f16": 16,
    "bf16": 16,
    "tf32": 32,
    "f32": 32,
    "s32": 32,
    "f64": 64,
}
TILE_BYTES = 4096
TRIALS = ("integers", "other integers", "infinities and NaNs", "subnormals", "fractions")
PROLOGUE = ".reg .b64 at, lane; .reg .b32 s, id; mov.u32 id, %%laneid; cvt.u64.u32 lane, id; "
# The first warp sees the low byte of each byte's position and the second the high one, so that together
# their outputs say where every byte came from.
POSITIONS = tuple(
    bytes(position >> 8 * (unit % 2) & 255 for position in range(TILE_BYTES)) for unit in range(2)
)
STAGE_IN_SHARED = (
    ".reg .b32 v<4>; mad.lo.u64 at, lane, 16, %0; mad.lo.u32 s, id, 16, %2; bar.warp.sync -1; "
    + "".join(
        f"ld.global.v4.b32 {{v0,v1,v2,v3}}, [at+{step}]; st.shared.v4.b32 [s+{step}], {{v0,v1,v2,v3}}; "
        for step in range(0, TILE_BYTES, 512)
    )
    + "bar.warp.sync -1; "
)
WMMA_INPUTS = {
    **dict.fromkeys(("m16n16k16", "m32n8k16", "m8n32k16"), ("f16", "bf16", "s8", "u8")),
    "m16n16k8": ("tf32",),
    "m8n8k4": ("f64",),
    "m8n8k32": ("s4", "u4"),
    "m8n8k128": ("b1",),
}
ACCUMULATORS = {"f16": ("f16", "f32"), "bf16": ("f32",), "tf32": ("f32",), "f64": ("f64",)}


class Fragment:
    """`count` registers in each lane. In memory, all lanes' first registers come first."""

    def __init__(self, name, element, count):
        self.name, self.element, self.count = name, element, count
        self.width = 8 if element == "f64" else 4
        self.bytes = 32 * count * self.width
        self.declaration = f".reg .b{8 * self.width} {name}<{count}>; "

    def __str__(self):
        return "{" + ",".join(f"{self.name}{index}" for index in range(self.count)) + "}"

    def _each(self, base, start, access):
        places = (f"[at+{start + 32 * self.width * index}]" for index in range(self.count))
        lines = (access.format(8 * self.width, f"{self.name}{i}", place) for i, place in enumerate(places))
        return f"mad.lo.u64 at, lane, {self.width}, {base}; " + "".join(lines)

    def load(self, start=0):
        return self.declaration + self._each("%0", start, "ld.global.b{0} {1}, {2}; ")

    def store(self):
        return self._each("%1", 0, "st.global.b{0} {2}, {1}; ")


def _sides(shape, matrix):
    m, n, k = map(int, re.findall(r"\d+", shape))
    return {"a": (m, k), "b": (k, n)}.get(matrix, (m, n))


def _fragment(opcode, shape, matrix, element):
    count = math.prod(_sides(shape, matrix)) * BITS[element] // 32 // max(32, BITS[element])
    if opcode.startswith("wmma") and element == "f16" and matrix in "ab":
        count = 8
    if opcode.startswith("mma") and shape == "m8n8k4" and element != "f64":
        count = 2 if matrix in "ab" else count * 4  # four products at once, of eight lanes each
    return Fragment(matrix, element, count)


def _element(rng, element, matrix, trial):
    if element in ("s32", "s8", "u8", "s4", "u4", "b1"):
        if element == "s32" and trial != "integers":
            return (2**31 + rng.randrange(-300, 300)) % 2**32  # near overflow
        return rng.getrandbits(BITS[element])
    kind = "f32" if element == "tf32" else element
    value = float(rng.randrange(-4, 5))
    if trial == "fractions":
        value = rng.random() * 2 - 1
    elif trial == "infinities and NaNs" and rng.randrange(60) == 0:
        value = rng.choice((math.inf, -math.inf, math.nan))
    elif trial == "subnormals" and matrix != "b":
        value *= {"f16": 2.0**-24, "f64": 2.0**-1074}.get(kind, 2.0**-133) if matrix == "a" else 0
    ignored = rng.getrandbits(13) if element == "tf32" and trial == "other integers" else 0
    return encode(kind, value) | ignored


@cache
def _registers(matrix, element, size, trial):
    rng = random.Random(f"{matrix} {element} {trial}")
    bits = BITS[element]
    values = (_element(rng, element, matrix, trial) << start for start in range(0, 8 * size, bits))
    return sum(values).to_bytes(size, "little")


def _product(opcode, shape, types):
    d, *sources = (_fragment(opcode, shape, m, element) for m, element in zip("dabc", types, strict=True))
    ptx, start = PROLOGUE + d.declaration, 0
    for source in sources:
        ptx += source.load(start)
        start += source.bytes
    ptx += f"{opcode} {d}, {', '.join(map(str, sources))}; {d.store()}"
    inputs = tuple(b"".join(_registers(s.name, s.element, s.bytes, t) for s in sources) for t in TRIALS)
    # PTX leaves the order and rounding of these sums open. All other trials are exact in any order.
    error = {"f16": 2**-7, "f32": 2**-19}.get(d.element)
    tolerance = error and Tolerance(absolute=error, units=(TRIALS.index("fractions"),))
    return Probe(opcode, ptx, inputs, d.bytes, "b32" if d.element == "s32" else d.element, (), tolerance)


def _mma():
    for suffix in (
        "m8n8k4.{row,col}.{row,col}.{f16.f16.f16.f16,f32.f16.f16.f16,f32.f16.f16.f32}",
        "{m16n8k8,m16n8k16}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32,f32.bf16.bf16.f32}",
        "{m16n8k4,m16n8k8}.row.col.f32.tf32.tf32.f32",
        "m8n8k4.row.col{,.rn,.rz,.rm,.rp}.f64.f64.f64.f64",
        "{m8n8k16,m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{s8,u8}.{s8,u8}.s32",
        "{m8n8k32,m16n8k32,m16n8k64}.row.col{,.satfinite}.s32.{s4.s4,u4.s4,u4.u4}.s32",
        "{m8n8k128,m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{xor,and}.popc",
    ):
        for form in expand(suffix):
            words = form.split(".")
            yield _product(f"mma.sync.aligned.{form}", words[0], [word for word in words if word in BITS])


def _wmma_products(shape, element):
    layouts = "row.col" if BITS[element] < 8 else "{row,col}.{row,col}"
    total = ACCUMULATORS.get(element, ("s32",))[0]
    types = "{f16,f32}.{f16,f32}" if element == "f16" else f"{total}.{element}.{element}.{total}"
    logic = ".{xor,and}.popc" if element == "b1" else ""
    rounding = "{,.rn,.rz,.rm,.rp}" if element == "f64" else ""
    saturation = "{,.satfinite}" if total == "s32" and element != "b1" else ""
    for opcode in expand(f"wmma.mma{logic}.sync.aligned.{layouts}.{shape}{rounding}.{types}{saturation}"):
        named = [word for word in opcode.split(".") if word in BITS]
        yield _product(opcode, shape, (named[0], element, element, named[-1]))


def _wmma_transfers(shape, matrix, element):
    fragment = _fragment("wmma", shape, matrix, element)
    layouts = ("row", "col") if BITS[element] >= 8 else ("row" if matrix == "a" else "col",)
    for layout in layouts:
        stride = _sides(shape, matrix)[layout == "row"] + 256 // BITS[element]
        for space, step in ((".global", f", {stride}"), (".shared", f", {stride}"), ("", "")):
            form = f"{matrix}.sync.aligned.{layout}.{shape}{space}.{element}"
            if matrix != "d":
                ptx = STAGE_IN_SHARED if space == ".shared" else ""
                ptx += f"{fragment.declaration}wmma.load.{form} {fragment}, [{'%2' if ptx else '%0'}]{step}; "
                name = f"wmma.load.{form}{step}"
                yield Probe(name, PROLOGUE + ptx + fragment.store(), POSITIONS, fragment.bytes, "b32")
            elif space != ".shared":
                ptx = f"{fragment.load()}wmma.store.{form} [%1], {fragment}{step};"
                yield Probe(f"wmma.store.{form}{step}", PROLOGUE + ptx, POSITIONS, TILE_BYTES, "b32")


def _moves():
    for opcode in expand("ldmatrix.sync.aligned.m8n8.{x1,x2,x4}{,.trans}{.shared,}.b16"):
        d = Fragment("d", "f16", int(opcode.split(".")[4][1]))
        rows = "xor.b32 s, id, 5; mad.lo.u32 s, s, 48, %2; cvt.u64.u32 at, s; cvta.shared.u64 at, at; "
        ptx = f"{STAGE_IN_SHARED}{rows}{d.declaration}{opcode} {d}, [{'s' if 'shared' in opcode else 'at'}]; "
        yield Probe(opcode, PROLOGUE + ptx + d.store(), POSITIONS, d.bytes, "b32")
    opcode, d = "movmatrix.sync.aligned.m8n8.trans.b16", Fragment("d", "f16", 1)
    yield Probe(opcode, f"{PROLOGUE}{d.load()}{opcode} d0, d0; {d.store()}", POSITIONS, d.bytes, "b32")


def matrix_product():
    yield from _mma()
    for shape, elements in WMMA_INPUTS.items():
        for element in elements:
            yield from _wmma_products(shape, element)


def matrix_transfer():
    yield from _moves()
    for shape, elements in WMMA_INPUTS.items():
        totals = dict.fromkeys(total for e in elements for total in ACCUMULATORS.get(e, ("s32",)))
        for matrices, types in (("ab", elements), ("cd", totals)):
            for matrix in matrices:
                for element in types:
                    yield from _wmma_transfers(shape, matrix, element)
