// Each of 64 threads keeps 16x16 results, which is more than its registers can hold.
#include <cuda_runtime.h>

__global__ void __launch_bounds__(64) product(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float As[8][132], Bs[8][128];
  int t = threadIdx.x, x = t % 8, y = t / 8, m0 = blockIdx.y * 128, n0 = blockIdx.x * 128;
  float c[16][16] = {};
  for (int k0 = 0; k0 < K; k0 += 8) {
    for (int e = t; e < 1024; e += 64) {
      As[e % 8][e / 8] = A[(m0 + e / 8) * K + k0 + e % 8];
      Bs[e / 128][e % 128] = B[(k0 + e / 128) * N + n0 + e % 128];
    }
    __syncthreads();
#pragma unroll 1
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int i = 0; i < 16; i++)
#pragma unroll
        for (int j = 0; j < 16; j++) c[i][j] += As[k][y * 16 + i] * Bs[k][j * 8 + x];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 16; i++)
#pragma unroll
    for (int j = 0; j < 16; j++) C[(m0 + y * 16 + i) * N + n0 + j * 8 + x] = c[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 128, M / 128), 64>>>(A, B, C, N, K);
}
