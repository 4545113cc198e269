// Cannon's order: each row and group of eight columns starts at its own k and wraps with a modulo.
#include <cuda_runtime.h>

__global__ void cannon(const float* A, const float* B, float* C, int N, int K) {
  int col = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
  float sum = 0;
  for (int step = 0; step < K; step++) {
    int k = (row + col / 8 + step) % K;
    sum += A[row * K + k] * B[k * N + col];
  }
  C[row * N + col] = sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cannon<<<dim3(N / 32, M / 16), dim3(32, 16)>>>(A, B, C, N, K);
}
