"""nvcc lets every thread load a shared variable that only some use. That is no race, and hides none."""

import pytest

from stand_alone import run_program

pytestmark = pytest.mark.xdist_group("speculative loads")

# Each is right while OWNER is the thread that writes the variables, and races when it is another.
USES = {
    "sum": "if (t == OWNER) a += c;",
    "two_variables": "if (t == OWNER) a = a * c + d;",
    "split_array": "if (t == OWNER) a += s[0];",
    "choice": "a = t == OWNER ? c : a + 1;",
    "maximum": "if (t == OWNER && c > a) a = c;",
    "short_circuit": "if (t != OWNER || c > 3) y[t + 64] = 1;",
    "by_data": "if (a == OWNER) a += c;",
    "global_variable": "if (t == OWNER) a += g;",
    "out_of_a_loop": "for (int i = 0; i < rounds; ++i) { a += y[128 + i]; if (t == OWNER) a += c; }",
    "by_the_round": """for (int i = 0; i < rounds; ++i) {
      __syncthreads(); if (t == i) c = a; asm volatile("" ::: "memory"); if (t == i + OWNER) a += c; }""",
    "carried": """__syncthreads(); for (int i = 0; i < rounds; ++i) {
      s[t] = t == OWNER ? a + c : a; __syncthreads(); a += s[63 - t]; __syncthreads();
      if (t == 0) c = s[0]; }""",
}
KERNEL = """template <int OWNER> __global__ void NAME(float* y, int rounds) {
  __shared__ float c, d, s[64];
  const int t = threadIdx.x;
  float a = y[t];
  if (t == 0) c = a + 5, d = a + 6, g = a + 7, s[0] = a;
  asm volatile("" ::: "memory");
  USE
  y[t] = a;
}
"""
LAUNCH = """if (!strcmp(words[1], "NAME")) (words[2][0] == '0' ? NAME<0> : NAME<33>)<<<1, 64>>>(y, 9);"""


@pytest.fixture(scope="module")
def run(programs, tmp_path_factory):
    folder = tmp_path_factory.mktemp("speculative")
    kernels = "".join(KERNEL.replace("NAME", name).replace("USE", use) for name, use in USES.items())
    launches = "".join(LAUNCH.replace("NAME", name) for name in USES)
    (folder / "uses.cu").write_text(
        f"""#include <cstring>\n__device__ float g;\n{kernels}int main(int, char** words) {{
          float* y; cudaMallocManaged(&y, 1024);
          for (int i = 0; i < 256; ++i) y[i] = i;
          {launches} cudaDeviceSynchronize(); cudaFree(y); }}"""
    )
    return lambda *words: run_program(programs, folder / "cache", folder / "uses.cu", *words).findings


@pytest.mark.parametrize("name", USES)
def test_only_a_thread_that_uses_the_value_races(run, name):
    assert run(name, "0") == []
    race = next(finding for finding in run(name, "33") if finding["kind"] == "race")
    assert race["severity"] == "error"
    assert "_Z" not in race["message"]
    assert any("read by thread 3" in note["text"] for note in race["notes"])
