"""A probe runs one instruction form on many inputs; a stand-alone CUDA program runs many probes."""

import hashlib
import json
import lzma
from dataclasses import dataclass
from pathlib import Path

RECORDED = Path(__file__).parent / "recorded"
FORMAT = 1
PROBES_PER_KERNEL = 40
ALIGNMENT = 256


@dataclass(frozen=True)
class Tolerance:
    """How far a floating-point result may be from the GPU's. Without one, every bit must agree."""

    relative: float = 0.0
    absolute: float = 0.0
    units: tuple[int, ...] | None = None  # the units that it covers; None for all


@dataclass(frozen=True)
class Probe:
    """`ptx` finds a unit's input at %0 and puts its output at %1. A unit is a thread or a whole warp."""

    name: str
    ptx: str
    inputs: tuple[bytes, ...]
    output_bytes: int
    result: str  # the kind of the output's elements
    operands: tuple[str, ...] = ()  # per thread: the kind in each 8-byte input slot; empty per warp
    tolerance: Tolerance | None = None

    @property
    def input_digest(self):
        return hashlib.sha256(b"".join(self.inputs)).hexdigest()[:8]


MAIN = r"""
int main(int, char** argv) {
  char *host = (char*)malloc(kInput + kOutput), *in, *out;
  FILE* file = fopen(argv[1], "rb");
  if (!file || fread(host, 1, kInput, file) != kInput) return 1;
  cudaMalloc(&in, kInput);
  cudaMalloc(&out, kOutput);
  cudaMemcpy(in, host, kInput, cudaMemcpyHostToDevice);
  cudaMemset(out, 0, kOutput);
  launch(in, out);
  cudaError_t error = cudaMemcpy(host, out, kOutput, cudaMemcpyDeviceToHost);
  if (error == cudaSuccess) error = cudaGetLastError();
  if (error != cudaSuccess) return fprintf(stderr, "%s\n", cudaGetErrorString(error)), 1;
  file = fopen(argv[2], "wb");
  fwrite(host, 1, kOutput, file);
  cudaFree(in);
  cudaFree(out);
  return fclose(file);
}
"""


def _aligned(size):
    return -(-size // ALIGNMENT) * ALIGNMENT


class Program:
    """Writes NAME.cu and NAME.in to a folder. The built program takes `arguments` and writes NAME.out."""

    def __init__(self, name, probes, folder):
        self.probes = probes
        self.source = folder / f"{name}.cu"
        self.arguments = [str(folder / f"{name}.in"), str(folder / f"{name}.out")]
        self._offsets = {}
        tables, data, size, statements = {}, bytearray(), 0, []
        for probe in probes:
            if probe.inputs not in tables:
                tables[probe.inputs] = len(data)
                data += b"".join(probe.inputs)
                data += bytes(_aligned(len(data)) - len(data))
            self._offsets[probe.name] = size
            statements.append(
                f'  asm volatile("{{ {probe.ptx} }}" :: '
                f'"l"(in + unit * {len(probe.inputs[0])} + {tables[probe.inputs]}), '
                f'"l"(out + unit * {probe.output_bytes} + {size}), "r"(scratch) : "memory");\n'
            )
            size += _aligned(probe.output_bytes * len(probe.inputs))
        Path(self.arguments[0]).write_bytes(data)
        Path(self.arguments[1]).unlink(missing_ok=True)
        self.source.write_text(
            "#include <cstdio>\n#include <cstdlib>\n"
            f"constexpr size_t kInput = {len(data)}, kOutput = {size};\n" + self._kernels(statements) + MAIN
        )

    def _kernels(self, statements):
        units = len(self.probes[0].inputs)
        per_thread = bool(self.probes[0].operands)
        unit = "blockIdx.x * blockDim.x + threadIdx.x" if per_thread else "blockIdx.x"
        shape = f"{units // 128}, 128" if per_thread else f"{units}, 32"
        kernels = launches = ""
        for first in range(0, len(statements), PROBES_PER_KERNEL):
            kernels += (
                f"__global__ void probes{first}(const char* in, char* out) {{\n"
                "  __shared__ __align__(128) char memory[8192];\n"
                "  const unsigned scratch = __cvta_generic_to_shared(memory);\n"
                f"  const size_t unit = {unit};\n"
                f"{''.join(statements[first : first + PROBES_PER_KERNEL])}}}\n"
            )
            launches += f"  probes{first}<<<{shape}>>>(in, out);\n"
        return f"{kernels}void launch(const char* in, char* out) {{\n{launches}}}\n"

    def results(self):
        data = Path(self.arguments[1]).read_bytes()
        starts = ((probe, self._offsets[probe.name]) for probe in self.probes)
        return {p.name: data[start : start + p.output_bytes * len(p.inputs)] for p, start in starts}


def save_recording(path, machine, program):
    """One JSON line that lists the probes, then their outputs in that order, all xz-compressed."""
    results = program.results()
    listed = [[p.name, p.input_digest, len(results[p.name])] for p in program.probes]
    header = json.dumps({"format": FORMAT, "machine": machine, "probes": listed})
    path.write_bytes(lzma.compress(header.encode() + b"\n" + b"".join(results.values())))


def load_recording(path):
    """Maps (name, input digest) to the output, so that a probe whose inputs changed is found missing."""
    line, data = lzma.decompress(path.read_bytes()).split(b"\n", 1)
    header = json.loads(line)
    if header["format"] != FORMAT:
        raise ValueError(f"{path} has format {header['format']}, not {FORMAT}: run record.py on a GPU")
    outputs, start = {}, 0
    for name, digest, size in header["probes"]:
        outputs[name, digest] = data[start : start + size]
        start += size
    return outputs
