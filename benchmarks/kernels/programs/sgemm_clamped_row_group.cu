// Each thread makes eight rows of one column from read-only loads, with indices clamped at the edges.
#include <cuda_runtime.h>

#include <cstddef>

namespace {
constexpr std::size_t kRows = 8;

__global__ void RowGroup(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                         std::size_t m, std::size_t n, std::size_t depth) {
  const std::size_t col = blockIdx.x * blockDim.x + threadIdx.x;
  const std::size_t first = blockIdx.y * kRows;
  if (col >= n) return;
  float sums[kRows] = {};
  for (std::size_t k = 0; k < depth; ++k) {
    const float right = __ldg(b + k * n + col);
#pragma unroll
    for (std::size_t r = 0; r < kRows; ++r) {
      const std::size_t row = first + r < m ? first + r : m - 1;
      sums[r] += __ldg(a + row * depth + k) * right;
    }
  }
  for (std::size_t r = 0; r < kRows; ++r)
    if (first + r < m) c[(first + r) * n + col] = sums[r];
}
}  // namespace

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  RowGroup<<<dim3((N + 127) / 128, (M + kRows - 1) / kRows), 128>>>(A, B, C, M, N, K);
}
