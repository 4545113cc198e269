// Shared tiles, with a column of eight results per thread.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float a[64][8], b[8][64];
  int t = threadIdx.x, x = t % 64, y = t / 64;
  A += blockIdx.y * 64 * K;
  B += blockIdx.x * 64;
  float s[8] = {};
  for (int p = 0; p < K; p += 8) {
    a[t / 8][t % 8] = A[t / 8 * K + p + t % 8];
    b[y][x] = B[(p + y) * N + x];
    __syncthreads();
    for (int k = 0; k < 8; k++) {
      float v = b[k][x];
      for (int i = 0; i < 8; i++) s[i] += a[y * 8 + i][k] * v;
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; i++) C[(blockIdx.y * 64 + y * 8 + i) * N + blockIdx.x * 64 + x] = s[i];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 64, M / 64), 512>>>(A, B, C, N, K);
}
