"""Tables of programs to time, and the C++ that calls each kind of program the same way."""

import csv
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]

COURSE_PRELUDE = """
#include <stdio.h>
#include <stdlib.h>
#include <assert.h>
#include <iostream>
using namespace std;
"""
CALLS = {
    "rmm": "gpuThread(m, (int *)a, (int *)b, (int *)c)",
    "hgemm": "hgemm((half *)a, (half *)b, (float *)c, m, n, k)",
    "solve": "solve((float *)a, (float *)c, m)",
}


@dataclass(frozen=True)
class Program:
    file: Path
    function: str
    defines: str = ""

    def prelude(self) -> str:
        lines = [f"#define {define.replace('=', ' ')}\n" for define in self.defines.split()]
        return "".join(lines) + (COURSE_PRELUDE if self.function == "rmm" else "")

    def postlude(self) -> str:
        call = CALLS.get(self.function, self.function + "((float *)a, (float *)b, (float *)c, m, n, k)")
        return f'extern "C" void entry(void *a, void *b, void *c, int m, int n, int k) {{ {call}; }}\n'


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def program_of(row: dict[str, str]) -> Program:
    return Program(ROOT / row["file"], row["function"], row["defines"].strip("-"))


def sizes_of(row: dict[str, str]) -> list[str]:
    return [*row["shape"].split("x"), "1", "1"][:3]
