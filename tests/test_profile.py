"""`make profile`."""

import re
import subprocess
import sys

import pytest

from courses import copy_shipped_assignment

TILED = """__global__ void product(const float* left, const float* right, float* out, int M, int N, int K) {
  __shared__ float a[32][32], b[32][32 + PAD];
  const int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 32 + y, c = blockIdx.x * 32 + x;
  float sum = 0;
  for (int t = 0; t < K; t += 32) {
    a[y][x] = r < M && t + x < K ? left[r * K + t + x] : 0;
    b[x][y] = c < N && t + y < K ? right[(t + y) * N + c] : 0;
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += a[y][k] * b[x][k];  // <script>alert(1)</script> \033[2J
    __syncthreads();
  }
  if (r < M && c < N) out[r * N + c] = sum;
}
void sgemm_tiled(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3((N + 31) / 32, (M + 31) / 32), dim3(32, 32)>>>(A, B, C, M, N, K);
}"""


@pytest.fixture
def course(programs, root, tmp_path):
    copy_shipped_assignment(tmp_path)
    include = root / "grader/warpgrade/templates/student.mk"
    (tmp_path / "Makefile").write_text(f"GRADER = {sys.executable} {root}/run_grader.py\ninclude {include}\n")
    return tmp_path


def make_profile(course, source, *words):
    (course / "student/sgemm_tiled.cu").write_text(source)
    return subprocess.run(["make", "profile", *words], cwd=course, capture_output=True, text=True)


def test_a_profile_shows_lines_and_arrays_and_then_the_change(course):
    shown = make_profile(course, TILED.replace("PAD", "0"), "TASK=sgemm_tiled").stdout
    assert int(re.search(r"(\d+)% #+ +9 \| for \(int k", shown)[1]) > 60
    assert re.search(r"^b +shared store +7 +131,072 +32.0-way conflict", shown, re.MULTILINE)
    assert re.search(r"^right +global load +7 +131,072 +4.0 sectors", shown, re.MULTILINE)
    assert re.search(r"^Occupancy +\d+ of 64 warps, limited by", shown, re.MULTILINE)
    assert re.search(r"^ 9\d% #+ +L1 and shared memory", shown, re.MULTILINE)
    assert "Make the rows of b " in shown
    assert "\033" not in shown and "Before" not in shown

    for _ in range(2):  # A second look at the same code compares it with the same earlier code.
        shown = make_profile(course, TILED.replace("PAD", "1"), "TASK=sgemm_tiled", "QUICK=1").stdout
        assert re.search(r"now it takes \d\d% less", shown)
    assert "8320 bytes a block (was 8192 bytes a block)" in shown
    page = (course / "profile.html").read_text()
    assert "<polyline" in page and "no conflict" in page and "&lt;script&gt;" in page
    assert "<script>" not in page


@pytest.mark.parametrize(
    ("source", "words", "message"),
    [
        (TILED, [], "Name one with TASK="),
        (TILED, ["TASK=sgemm_tiled"], "it does not compile"),
        (TILED.replace("PAD", "1").replace("k < 32", "k < 31"), ["TASK=sgemm_tiled"], "fails at 512x512x512"),
    ],
    ids=["no_task", "compile_error", "wrong"],
)
def test_what_has_no_profile_says_why(course, source, words, message):
    result = make_profile(course, source, *words)
    assert result.returncode != 0
    assert message in result.stderr
