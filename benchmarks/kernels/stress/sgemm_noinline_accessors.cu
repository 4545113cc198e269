// Elements are read through a checked accessor that is not inlined, for four rows per thread.
#include <cuda_runtime.h>

__device__ __noinline__ float element(const float* data, int rows, int cols, int r, int c) {
  if (r < 0 || r >= rows || c < 0 || c >= cols) return 0.f;
  return data[(size_t)r * cols + c];
}

__global__ void product(const float* A, const float* B, float* C, int N, int K, int M) {
  int col = blockIdx.x * 20 + threadIdx.x, row = (blockIdx.y * 10 + threadIdx.y) * 4;
  float c[4] = {};
  for (int k = 0; k < K; k++) {
    float b = element(B, K, N, k, col);
    for (int i = 0; i < 4; i++) c[i] += element(A, M, K, row + i, k) * b;
  }
  for (int i = 0; i < 4; i++)
    if (row + i < M && col < N) C[(row + i) * N + col] = c[i];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3((N + 19) / 20, (M + 39) / 40), dim3(20, 10)>>>(A, B, C, N, K, M);
}
