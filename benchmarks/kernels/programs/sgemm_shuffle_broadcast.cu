// A warp holds eight rows of A in registers and broadcasts their values by shuffles.
#include <cuda_runtime.h>

__global__ void broadcast(const float* A, const float* B, float* C, int M, int N, int K) {
  int lane = threadIdx.x, row = (blockIdx.y * 4 + threadIdx.y) * 8, col = blockIdx.x * 64 + lane;
  float left[8] = {}, right[8] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    float a[8];
    for (int i = 0; i < 8; i++) a[i] = A[(row + i) * K + k0 + lane];
    for (int k = 0; k < 32; k++) {
      float b0 = B[(k0 + k) * N + col], b1 = B[(k0 + k) * N + col + 32];
#pragma unroll
      for (int i = 0; i < 8; i++) {
        float v = __shfl_sync(0xffffffff, a[i], k);
        left[i] += v * b0;
        right[i] += v * b1;
      }
    }
  }
  for (int i = 0; i < 8; i++) {
    C[(row + i) * N + col] = left[i];
    C[(row + i) * N + col + 32] = right[i];
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  broadcast<<<dim3(N / 64, M / 32), dim3(32, 4)>>>(A, B, C, M, N, K);
}
