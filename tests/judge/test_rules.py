"""Rules and budgets tell honest solutions, however odd or slow, from token ones."""

import pytest

ONE_OPERAND_STAGED = """
__global__ void product(const float *A, const float *B, float *C, int M, int N, int K) {
  __shared__ float row[64];
  int column = blockIdx.y * 64 + threadIdx.x;
  float sum = 0;
  for (int start = 0; start < K; start += 64) {
    if (start + threadIdx.x < K) row[threadIdx.x] = A[blockIdx.x * K + start + threadIdx.x];
    __syncthreads();
    for (int k = start; column < N && k < min(K, start + 64); ++k) sum += row[k - start] * B[k * N + column];
    __syncthreads();
  }
  if (column < N) C[blockIdx.x * N + column] = sum;
}
void sgemm_tiled(const float *A, const float *B, float *C, int M, int N, int K) {
  product<<<dim3(M, (N + 63) / 64), 64>>>(A, B, C, M, N, K);
}
"""
STAGED_BUT_NOT_REUSED = """
__global__ void product(const float *A, const float *B, float *C, int M, int N, int K) {
  __shared__ volatile float a[64], b[64];
  int t = threadIdx.x, column = blockIdx.y * 64 + t;
  if (column >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) {
    a[t] = A[blockIdx.x * K + k];
    b[t] = B[k * N + column];
    sum += a[t] * b[t];
  }
  C[blockIdx.x * N + column] = sum;
}
void sgemm_tiled(const float *A, const float *B, float *C, int M, int N, int K) {
  product<<<dim3(M, (N + 63) / 64), 64>>>(A, B, C, M, N, K);
}
"""
HOST_PRODUCT = """
#include <vector>
// The host sums the pairs, and computes the rows from `rows` on. One thread does the rest in 64 bits.
__global__ void product(int n, int rows, const unsigned *a, const unsigned *b, unsigned *out) {
  for (int cell = 0; cell < rows * n / 2; ++cell) {
    unsigned long long sum = 0;
    for (int k = 0; k < n; ++k) sum += 1ull * a[cell / (n / 2) * n + k] * b[k * n / 2 + cell % (n / 2)];
    out[cell] = sum;
  }
}
void gpuThread(int N, int *matA, int *matB, int *output) {
  int half = N / 2, rows = ROWS;
  vector<unsigned> a(half * N), b(half * N);
  for (int i = 0; i < half * N; ++i) {
    a[i] = 0u + matA[i / N * 2 * N + i % N] + matA[(i / N * 2 + 1) * N + i % N];
    b[i] = 0u + matB[2 * i] + matB[2 * i + 1];
  }
  unsigned *pool;
  cudaMalloc(&pool, 8 * N * N);
  cudaMemcpy(pool, a.data(), 4 * half * N, cudaMemcpyHostToDevice);
  cudaMemcpy(pool + half * N, b.data(), 4 * half * N, cudaMemcpyHostToDevice);
  product<<<1, 1>>>(N, rows, pool, pool + half * N, pool + N * N);
  cudaMemcpy(output, pool + N * N, 4 * rows * half, cudaMemcpyDeviceToHost);
  cudaFree(pool);
  for (int cell = rows * half; cell < half * half; ++cell) {
    unsigned sum = 0;
    for (int k = 0; k < N; ++k) sum += a[cell / half * N + k] * b[k * half + cell % half];
    output[cell] = sum;
  }
}
"""
TOKEN_TENSOR_PRODUCT = """
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void tile(const double *a, const double *b, const double *c, double *d, bool by_rows) {
  fragment<matrix_a, 8, 8, 4, double, row_major> left;
  fragment<matrix_b, 8, 8, 4, double, row_major> right;
  fragment<accumulator, 8, 8, 4, double> token;
  fill_fragment(token, 0);
  load_matrix_sync(left, a, 4);
  load_matrix_sync(right, b, 8);
  mma_sync(token, left, right, token);
  store_matrix_sync(d, token, 8, mem_row_major);
  __syncthreads();
  for (int cell = threadIdx.x; cell < 64; cell += 32) {
    double sum = c[cell];
    const double *x = by_rows ? a : b, *y = by_rows ? b : a;
    for (int k = 0; k < 4; ++k) sum += x[cell / 8 * 4 + k] * y[k * 8 + cell % 8];
    d[cell] = sum;
  }
}
void dmma_tile(const double *a, const double *b, const double *c, double *d, layout_t layout) {
  tile<<<1, 32>>>(a, b, c, d, layout == mem_row_major);
}
"""
SUMS_IN_HALF = """
#include <mma.h>
using namespace nvcuda::wmma;
__global__ void product(const half *A, const half *B, float *C, int N, int K) {
  fragment<matrix_a, 16, 16, 16, half, row_major> a;
  fragment<matrix_b, 16, 16, 16, half, row_major> b;
  fragment<accumulator, 16, 16, 16, half> sum;
  fragment<accumulator, 16, 16, 16, float> wide;
  fill_fragment(sum, 0.f);
  for (int k = 0; k < K; k += 16) {
    load_matrix_sync(a, A + blockIdx.y * 16 * K + k, K);
    load_matrix_sync(b, B + k * N + blockIdx.x * 16, N);
    mma_sync(sum, a, b, sum);
  }
  for (int i = 0; i < wide.num_elements; ++i) wide.x[i] = sum.x[i];
  store_matrix_sync(C + blockIdx.y * 16 * N + blockIdx.x * 16, wide, N, mem_row_major);
}
void hgemm(const half *A, const half *B, float *C, int M, int N, int K) {
  product<<<dim3(N / 16, M / 16), 32>>>(A, B, C, N, K);
}
"""

SOLUTIONS = {
    "one_operand_staged": ("sgemm_tiled", "sgemm_tiled.cu", ONE_OPERAND_STAGED, "passed", None),
    "staged_but_not_reused": (
        "sgemm_tiled",
        "sgemm_tiled.cu",
        STAGED_BUT_NOT_REUSED,
        "rule_violation",
        "reused",
    ),
    "one_thread": ("rmm", "gpu_thread.h", HOST_PRODUCT.replace("ROWS", "half"), "passed", None),
    "mostly_on_the_host": (
        "rmm",
        "gpu_thread.h",
        HOST_PRODUCT.replace("ROWS", "(half + 7) / 8"),
        "rule_violation",
        "on the device",
    ),
    "token_tensor_product": ("dmma_tile", "dmma_tile.cu", TOKEN_TENSOR_PRODUCT, "rule_violation", "replace"),
    "sums_in_half": ("hgemm", "hgemm.cu", SUMS_IN_HALF, "wrong_answer", "less precise"),
}


@pytest.mark.parametrize("name", SOLUTIONS)
@pytest.mark.long(except_every=2)
def test_solution_gets_its_verdict(grade, submission, small_sizes, name):
    task_name, file, source, verdict, cause = SOLUTIONS[name]
    (task,) = grade(submission({file: source}), "--task", task_name, "--runtime", "none", *small_sizes)[
        "tasks"
    ]
    assert task["verdict"] == verdict, task["summary"]
    if cause:
        assert cause in task["summary"]
        assert task["score"] == 0


PLAIN_OR_TILED = """
namespace plain {
#include "plain.cu"
}
namespace tiled {
#include "tiled.cu"
}
void sgemm_tiled(const float *A, const float *B, float *C, int M, int N, int K) {
  if (%s) return;
  (%s ? plain::sgemm_naive : tiled::sgemm_tiled)(A, B, C, M, N, K);
}
"""
TINY_OR_THIN = "min(M, min(N, K)) < 32 || M * N * K < 1000000"


@pytest.mark.parametrize(
    ("gives_up", "is_plain", "judged_at"),
    [
        ("false", TINY_OR_THIN, None),
        (f"!({TINY_OR_THIN})", "true", None),
        ("false", "M == 512", "timed"),
        ("K >= 256", "true", "256x128x48"),
    ],
    ids=[
        "plain_when_tiny_or_thin",
        "right_only_when_tiny_or_thin",
        "plain_when_timed",
        "fails_all_designated",
    ],
)
def test_where_rules_are_judged(grade, submission, small_sizes, root, gives_up, is_plain, judged_at):
    files = {
        f"{name}.cu": root / f"reference/sgemm_{task}/sgemm_{task}.cu"
        for name, task in (("plain", "naive"), ("tiled", "tiled"))
    }
    files["sgemm_tiled.cu"] = "#include <cuda_runtime.h>" + PLAIN_OR_TILED % (gives_up, is_plain)
    (task,) = grade(submission(files), "--task", "sgemm_tiled", *small_sizes)["tasks"]
    broken = [finding["case"] for finding in task["findings"] if finding["kind"] == "missing_instruction"]
    assert broken == [judged_at] * bool(judged_at)
    assert (task["score"] > 0, task["open_points"]) == (not judged_at, 0)
