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
CALLS = {"rmm": "gpuThread(m, a, b, c)", "solve": "solve(a, c, m)"}
ENTRY = """
struct AnyPointer {
  void *address;
  template <typename T> operator T *() const { return static_cast<T *>(address); }
};
extern "C" void entry(void *first, void *second, void *third, int m, int n, int k) {
  [[maybe_unused]] const AnyPointer a{first}, b{second}, c{third};
  CALL;
}
"""


@dataclass(frozen=True)
class Program:
    file: Path
    function: str
    defines: str = ""

    def macros(self) -> str:
        return "".join(f"#define {define.replace('=', ' ')}\n" for define in self.defines.split())

    def library_source(self) -> str:
        prelude = COURSE_PRELUDE if self.function == "rmm" else ""
        call = CALLS.get(self.function, f"{self.function}(a, b, c, m, n, k)")
        return f'{self.macros()}{prelude}#include "{self.file}"\n{ENTRY.replace("CALL", call)}'


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(newline="") as table:
        return list(csv.DictReader(table, delimiter="\t"))


def program_of(row: dict[str, str]) -> Program:
    return Program(ROOT / row["file"], row["function"], row["defines"].strip("-"))


def sizes_of(row: dict[str, str]) -> list[str]:
    return [*row["shape"].split("x"), "1", "1"][:3]
