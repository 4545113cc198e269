// One thread per element of C.

#include <cuda_runtime.h>

constexpr int kBlockColumns = 32;
constexpr int kBlockRows = 8;

// threadIdx.x runs along a row, so a warp reads one element of A and 32 neighbouring elements of B.
__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  // The grid is flat because gridDim.y may not pass 65535, which a tall matrix would need.
  const int blocks_per_row = (N + kBlockColumns - 1) / kBlockColumns;
  const int row = blockIdx.x / blocks_per_row * kBlockRows + threadIdx.y;
  const int column = blockIdx.x % blocks_per_row * kBlockColumns + threadIdx.x;
  if (row >= M || column >= N) return;

  float sum = 0.0f;
  for (int k = 0; k < K; ++k) sum += A[size_t(row) * K + k] * B[size_t(k) * N + column];
  C[size_t(row) * N + column] = sum;
}

void sgemm_naive(const float* A, const float* B, float* C, int M, int N, int K) {
  const int blocks = ((M + kBlockRows - 1) / kBlockRows) * ((N + kBlockColumns - 1) / kBlockColumns);
  multiply<<<blocks, dim3(kBlockColumns, kBlockRows)>>>(A, B, C, M, N, K);
}
