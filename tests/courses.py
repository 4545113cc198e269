"""Course folders for tests: the shipped one at other sizes, and small ones of a single task."""

import re
import shutil

from warpgrade import layout

ORACLE = """%(cmath)s
%(cstdio)s
#include <warpgrade/oracle.hpp>
void warpgrade::oracle(Call& call) {
  const auto x = call.input<float>("x");
  %(code)s
}
"""
DOUBLED = 'const auto y = call.expected("y"); for (long i = 0; i < x.size; ++i) y.set(i, 2 * x[i]);'
SOLUTION = """#include <csignal>
#include <cstdio>
#include <cstring>
#include <sys/resource.h>
%(thread)s
#include <unistd.h>
%(vector)s
__global__ void twice(const float *x, %(type)s *y, int n) {
  const int i = blockIdx.x * 256 + threadIdx.x;
  if (i >= n) return;
  %(kernel)s
}
void solve(const float *x, %(type)s *y, int n) {
  %(host)s
  twice<<<(n + 255) / 256, 256>>>(x, y, n);
}
"""
KERNEL_LINE, HOST_LINE = 11, 14
TASK = """format = 1
title = "Twice a vector"
file = "solve.cu"
function = "solve"
arguments = [
  { name = "x", type = "float", role = "input", shape = ["n"] },
  { name = "y", type = "%s", role = "output", shape = ["n"] },
  { name = "n", type = "int" },
]
"""
KEYS = {"points": "{ public = 8 }", "tolerance": '{ relative = "2^-24" }', "cases": "[{ n = 300 }]"}


def includes(**used):
    """A line for each header, empty unless it is used: these headers add half to a compile's time."""
    return {name: f"#include <{name}>" * is_used for name, is_used in used.items()}


def solution(kernel="y[i] = 2 * x[i];", host="", type="float"):
    headers = includes(thread="thread" in host or "chrono" in host, vector="vector" in host)
    return {"solve.cu": SOLUTION % {"kernel": kernel, "host": host, "type": type, **headers}}


def vector_course(settings="", oracle=DOUBLED, output="float", reference=None, **keys):
    """The files of a course whose task `solve` doubles a vector. `keys` are those of its task.toml."""
    return {
        "assignment.toml": f'format = 1\ntitle = "Vectors"\ntasks = ["solve"]\n{settings}',
        "reference/solve/task.toml": TASK % output
        + "".join(f"{k} = {v}\n" for k, v in (KEYS | keys).items()),
        "reference/solve/oracle.cpp": ORACLE
        % {"code": oracle, **includes(cmath=oracle != DOUBLED, cstdio=oracle != DOUBLED)},
        "reference/solve/solve.cu": (reference or solution())["solve.cu"],
        "student/solve.cu": "void solve(const float *x, float *y, int n) {}\n",
    }


def copy_shipped_assignment(folder, timed=512):
    """With that side for every timed size, and with no large sizes."""
    for name in ("reference", "data", "student"):
        ignored = shutil.ignore_patterns("input_????*.in", "figures.json")
        shutil.copytree(layout.SOURCE / name, folder / name, ignore=ignored)
    shutil.copy(layout.SOURCE / "assignment.toml", folder)
    for description in folder.glob("reference/*/task.toml"):
        text = re.sub(r", large = \{.*?\}", "", description.read_text())
        description.write_text(re.sub(r"(?m)^at = .*", lambda at: re.sub(r"\d+", str(timed), at[0]), text))
    return folder
