#!/usr/bin/env python3
"""Records on a real GPU what the tests replay on the CPU device.

Needs nvcc and a GPU of compute capability 8.0 or more. It rewrites tests/isa/recorded/ and the outputs
in tests/programs/correct/: all, or those of the families and programs that are named, and of "runtime".
"""

import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from isa_families import FAMILIES, RUNTIME_SCENARIOS
from isa_probe import RECORDED, Program, save_recording

HERE = Path(__file__).parent


def output(*command):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=120).stdout


def query_gpu(fields):
    return output("nvidia-smi", "--id=0", f"--query-gpu={fields}", "--format=csv,noheader").strip()


class Recorder:
    def __init__(self, scratch):
        self.scratch = scratch
        self.machine = f"{query_gpu('name,driver_version')}, {output('nvcc', '--version').splitlines()[-2]}"
        self.code = "sm_" + query_gpu("compute_cap").replace(".", "")

    def build(self, source):
        binary = self.scratch / source.stem
        output("nvcc", "-std=c++17", f"-gencode=arch=compute_80,code={self.code}", source, "-o", binary)
        return binary

    def family(self, name):
        program = Program(name, list(FAMILIES[name]()), self.scratch)
        output(self.build(program.source), *program.arguments)
        save_recording(RECORDED / f"{name}.xz", self.machine, program)

    def runtime(self, source):
        binary = self.build(source)
        for scenario in RUNTIME_SCENARIOS:
            (RECORDED / f"runtime_{scenario}.txt").write_text(output(binary, scenario))

    def correct_program(self, source):
        source.with_suffix(".out").write_text(output(self.build(source)))


def main():
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor() as pool:
        recorder = Recorder(Path(scratch))
        work = {name: (recorder.family, name) for name in FAMILIES}
        work["runtime"] = (recorder.runtime, HERE / "runtime_calls.cu")
        for source in (HERE.parent / "programs" / "correct").glob("*.cu"):
            work[source.name] = (recorder.correct_program, source)
        jobs = [pool.submit(*work[name]) for name in sys.argv[1:] or work]
        failures = [str(job.exception()) for job in jobs if job.exception()]
    sys.exit("\n".join(failures) or None)


if __name__ == "__main__":
    main()
