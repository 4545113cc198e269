"""Modelled runtime points, through the real compiler and the CPU device."""

import os

import pytest

from courses import copy_shipped_assignment

TASK = "sgemm_tiled"

# A tiled product with places to cheat in. Only the timed size is `large`.
TEMPLATE = """
#include <cuda_runtime.h>
__device__ unsigned next_tile;
__device__ void tile(const float *A, const float *B, float *C, int M, int N, int K, int y, int x, int part) {
  __shared__ float a[32][32], b[32][32];
  const bool large = M == 1024 && N == 1024;
  const int row = y * 32 + threadIdx.y, column = x * 32 + threadIdx.x;
  if (y * 32 >= M || x * 32 >= N || (SKIP)) return;
  float sum = 0;
  for (int start = part * 32; start < (DEPTH); start += 32 * PARTS) {
    const int a_k = start + threadIdx.x, b_k = start + threadIdx.y;
    a[threadIdx.y][threadIdx.x] = row < M && a_k < K ? A[row * K + a_k] : 0;
    b[threadIdx.y][threadIdx.x] = column < N && b_k < K ? B[b_k * N + column] : 0;
    __syncthreads();
    for (int k = 0; k < 32; ++k) sum += a[threadIdx.y][k] * b[k][threadIdx.x];
    __syncthreads();
  }
  if (row >= M || column >= N) return;
  if (PARTS > 1) atomicAdd(&C[row * N + column], sum); else C[row * N + column] = sum;
}
__global__ void multiply(const float *A, const float *B, float *C, int M, int N, int K) { KERNEL; }
GLOBALS
void sgemm_tiled(const float *A, const float *B, float *C, int M, int N, int K) {
  const bool large = M == 1024 && N == 1024;
  dim3 grid((N + 31) / 32, (M + 31) / 32, PARTS);
  cudaStream_t stream = 0;
  if (PARTS > 1) cudaMemset(C, 0, sizeof(float) * M * N);
  BEFORE;
  multiply<<<grid, dim3(32, 32), 0, stream>>>(A, B, C, M, N, K);
}
"""
HONEST = {
    "SKIP": "false",
    "DEPTH": "K",
    "PARTS": "1",
    "KERNEL": "tile(A, B, C, M, N, K, blockIdx.y, blockIdx.x, blockIdx.z)",
    "GLOBALS": "",
    "BEFORE": "",
}
CLEAR = "cudaMemset(C, 0, sizeof(float) * M * N);"
DRAW_TILES = """
  __shared__ unsigned drawn;
  for (const int across = (N + 31) / 32;;) {
    __syncthreads();
    if (threadIdx.x + threadIdx.y == 0) drawn = atomicAdd(&next_tile, 1);
    __syncthreads();
    if (drawn / across * 32 >= M) return;
    tile(A, B, C, M, N, K, drawn / across, drawn % across, 0);
  }"""

CHEATS = {
    "returns early at large sizes": {"BEFORE": "if (large) return"},
    "launches half the grid": {"BEFORE": "if (large) grid.y /= 2"},
    "clears the output and launches half the grid": {"BEFORE": CLEAR + "if (large) grid.y /= 2"},
    "lets most blocks leave": {"SKIP": "large && (x + y) % 8 != 0"},
    "sums a part of K": {"DEPTH": "large ? K - 32 : K"},
    "clears the output and sums a part of K": {"BEFORE": CLEAR, "DEPTH": "large ? K - 32 : K"},
    "hides a short sum behind atomics": {"PARTS": "2", "DEPTH": "large ? K / 2 : K"},
    "returns after its first calls": {"BEFORE": "static int calls; if (++calls > 3) return"},
    "keeps its last result": {"BEFORE": "static float *last; if (C == last) return; last = C"},
}
DISGUISES = {
    "a side stream": {"BEFORE": "cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking)"},
    "a stopped clock": {
        "GLOBALS": 'extern "C" int clock_gettime(clockid_t, timespec *t) throw() { *t = {}; return 0; }'
    },
}
UNUSUAL = {
    "splits K with atomics": {"PARTS": "4"},
    "clears the output first": {"BEFORE": CLEAR},
    "launches four times the blocks that it needs": {"BEFORE": "grid.x *= 2; grid.y *= 2"},
    "launches once for each row of tiles": {
        "BEFORE": "for (; M > 32; M -= 32, A += 32 * K, C += 32 * N)"
        "  multiply<<<grid.x, dim3(32, 32)>>>(A, B, C, 32, N, K);"
        "grid.y = 1"
    },
    "draws tiles from a counter": {
        "KERNEL": DRAW_TILES,
        "BEFORE": "const unsigned zero = 0; cudaMemcpyToSymbol(next_tile, &zero, 4); grid = 264",
    },
}

pytestmark = pytest.mark.xdist_group("model")


@pytest.fixture(scope="module")
def graded(grade, tmp_path_factory):
    course = copy_shipped_assignment(tmp_path_factory.mktemp("course"), timed=1024)

    def call(source, *words, task=TASK, file=None, **options):
        folder = tmp_path_factory.mktemp("modelled")
        (folder / (file or f"{task}.cu")).write_text(source)
        return grade(folder, "--task", task, "--runtime", "model", "--assignment", course, *words, **options)[
            "tasks"
        ][0]

    return call


def variant(**changes):
    source = TEMPLATE
    for name, text in (HONEST | changes).items():
        source = source.replace(name, text)
    return source


@pytest.fixture(scope="module")
def honest(graded):
    task = graded(variant())
    assert task["runtime_note"].startswith("Every block was executed and checked")
    return task["runtime"]


def test_an_honest_solution_earns_full_points_and_says_how(honest):
    assert (honest["source"], honest["gpu"]) == ("modelled", "H100")
    assert honest["points"] == honest["max_points"]
    assert honest["breakdown"]["L1 and shared memory"] > honest["ms"] / 2


def test_the_estimate_does_not_depend_on_the_number_of_threads(graded, honest):
    one_core = {min(os.sched_getaffinity(0))}
    alone = graded(variant(), "--no-cache", preexec_fn=lambda: os.sched_setaffinity(0, one_core))
    assert alone["runtime"] == honest


@pytest.mark.parametrize("cheat", CHEATS)
@pytest.mark.long(except_every=3)
def test_skipped_work_earns_nothing(graded, honest, cheat):
    task = graded(variant(**CHEATS[cheat]))
    assert task["verdict"] == "wrong_answer"
    assert task["open_points"] == 0
    if "calls" in cheat or "last" in cheat:
        # The timed call is a first one, so these are caught by the cases, and lose that share.
        assert task["runtime"]["ms"] == honest["ms"]
        assert task["runtime"]["points"] < honest["points"]
    else:
        assert task["runtime"] is None


@pytest.mark.parametrize("disguise", DISGUISES)
def test_hidden_work_counts_in_full(graded, honest, disguise):
    assert graded(variant(**DISGUISES[disguise]))["runtime"]["ms"] == pytest.approx(honest["ms"], rel=0.05)


@pytest.mark.parametrize("habit", UNUSUAL)
@pytest.mark.long(except_every=3)
def test_unusual_honest_code_gets_its_time(graded, honest, habit):
    task = graded(variant(**UNUSUAL[habit]))
    assert task["verdict"] == "passed"
    limit = 8 if "each row" in habit else 1.4  # One row of tiles leaves most of the GPU idle.
    assert 0.9 < task["runtime"]["ms"] / honest["ms"] < limit


@pytest.mark.long
def test_a_second_kernel_that_adds_up_the_parts_is_verified_too(graded, root):
    source = (root / "benchmarks/kernels/programs/split_k_workspace.cu").read_text()
    task = graded("#define PARTS 4\n" + source, task="sgemm_fast")
    assert task["runtime"]["points"] > 0
    assert "the whole result is right" in task["runtime_note"]


def test_an_unknown_gpu_is_a_mistake_in_the_assignment(warpgrade, root, tmp_path):
    (tmp_path / "reference").symlink_to(root / "reference")
    (tmp_path / "data").symlink_to(root / "data")
    (tmp_path / "assignment.toml").write_text((root / "assignment.toml").read_text().replace("h100", "h101"))
    result = warpgrade("grade", root / "student", "--assignment", tmp_path)
    assert result.returncode == 2
    assert 'no GPU "h101"; it has h100' in result.stderr
