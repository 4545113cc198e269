#!/usr/bin/env python3
"""Times the programs of a table on the local GPU, and prints the table with `ms` filled in."""

import argparse
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from programs import HERE, Program, program_of, read_table, sizes_of

NVCC = ["nvcc", "-std=c++17", "-O2", "-cudart=shared"]


def local_architecture() -> str:
    query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
    return subprocess.check_output(query, text=True).split()[0].replace(".", "")


def build_library(program: Program, library: Path, nvcc: list[str]) -> str:
    if program.file.name == "cublas":
        return "cublas"
    source = library.with_suffix(".cu")
    source.write_text(program.library_source())
    subprocess.run([*nvcc, "-shared", "-Xcompiler=-fPIC", "-Xlinker=-Bsymbolic", source, "-o", library])
    return str(library)


def measure(rows: list[dict[str, str]]) -> None:
    """Sets `ms` and `error` in each row."""
    # As in grading: the assignment's PTX, assembled for the local GPU.
    nvcc = [*NVCC, f"-gencode=arch=compute_80,code=sm_{local_architecture()}"]
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor() as pool:
        folder = Path(name)
        timer = folder / "timer"
        timer_build = subprocess.Popen([*nvcc, HERE / "timer.cu", "-lcublas", "-lcupti", "-o", timer])
        libraries = {
            program: pool.submit(build_library, program, folder / f"{index}.so", nvcc)
            for index, program in enumerate(dict.fromkeys(map(program_of, rows)))
        }
        if timer_build.wait() != 0:
            raise SystemExit("The timer needs nvcc, cuBLAS and CUPTI.")
        for clock in ("call", "kernels"):
            chosen = [row for row in rows if row["clock"] == clock]
            lines = [[libraries[program_of(row)].result(), row["function"], *sizes_of(row)] for row in chosen]
            request = "\n".join(map(" ".join, lines))
            reply = subprocess.run([timer, clock], input=request, text=True, stdout=subprocess.PIPE).stdout
            for row, line in zip(chosen, reply.splitlines(), strict=False):
                row["ms"], row["error"] = line.split()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    rows = [row | {"ms": "nan", "error": "nan"} for row in read_table(parser.parse_args().table)]
    measure(rows)
    print(*rows[0], sep="\t")
    for row in rows:
        print(*row.values(), sep="\t")


if __name__ == "__main__":
    main()
