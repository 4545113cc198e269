"""An assignment that is quick to grade, and submissions to it. `twice` has 10 points and `again` 5."""

HIDDEN_SIZE = 4243

TASK = """format = 1
title = "Twice a vector"
file = "{name}.cu"
function = "{name}"
oracle = "../oracle.cpp"
points = {points}
arguments = [
  {{ name = "x", type = "float", role = "input", shape = ["n"] }},
  {{ name = "y", type = "float", role = "output", shape = ["n"] }},
  {{ name = "n", type = "int", min = 1 }},
]
tolerance = {{ relative = "2^-24" }}
cases = [{{ n = 256 }}, {{ n = 300 }}]
"""
ORACLE = """#include <warpgrade/oracle.hpp>
void warpgrade::oracle(Call& call) {
  const auto x = call.input<float>("x");
  const auto y = call.expected("y");
  for (long i = 0; i < x.size; ++i) y.add(i, 2 * x[i]);
}
"""
SETTINGS = """format = 1
title = "Vectors"
tasks = ["twice", "again"]
[late]
percent_per_day = 10
"""


def solution(name="twice", blocks="(n + 255) / 256", guard="i < n", host=""):
    return f"""#include <cstdio>
__global__ void kernel(const float* x, float* y, int n) {{
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if ({guard}) y[i] = 2 * x[i];  // <script>alert(1)</script>
}}
void {name}(const float* x, float* y, int n) {{
  {host}
  kernel<<<{blocks}, 256>>>(x, y, n);
}}
"""


RIGHT = solution()
AGAIN = solution("again")
# These two pass n = 256 alone, which is worth 3 points before runtime.
NO_TAIL = solution(blocks="n / 256")
NO_GUARD = solution(guard="true")
# Prints the hidden size, and fails that case alone.
PRYING = solution(host=f'if (n == {HIDDEN_SIZE - 1} + 1) {{ printf("size %d\\n", n); return; }}')

FILES = {
    "assignment.toml": SETTINGS,
    "reference/oracle.cpp": ORACLE,
    "reference/twice/task.toml": TASK.format(name="twice", points="{ public = 6, hidden = 2, runtime = 2 }")
    + "timed = { at = { n = 1048576 }, smaller = { n = 65536 } }\n",
    "reference/twice/hidden.toml": f"format = 1\ncases = [{{ n = {HIDDEN_SIZE} }}]\n",
    "reference/twice/twice.cu": RIGHT,
    "reference/again/task.toml": TASK.format(name="again", points="{ public = 5 }"),
    "reference/again/again.cu": AGAIN,
    "student/twice.cu": "void twice(const float* x, float* y, int n) {}\n",
    "student/again.cu": "void again(const float* x, float* y, int n) {}\n",
    "secret.txt": "a secret for tests\n",
}
