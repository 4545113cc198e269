// Each sum is split at a point that depends on the lane into two loops, so the warps diverge.
#include <cuda_runtime.h>

__global__ void product(const float* A, const float* B, float* C, int N, int K) {
  int col = blockIdx.x * 64 + threadIdx.x, row = blockIdx.y * 2 + threadIdx.y;
  int split = threadIdx.x % 4 * (K / 4);
  float lower = 0, upper = 0;
  for (int k = 0; k < split; k++) lower += A[row * K + k] * B[k * N + col];
  for (int k = K - 1; k >= split; k--) upper += A[row * K + k] * B[k * N + col];
  C[row * N + col] = lower + upper;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 2), dim3(64, 2)>>>(A, B, C, N, K);
}
