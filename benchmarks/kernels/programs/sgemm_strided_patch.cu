// 128x64 block tiles, where a thread's 8x4 outputs lie 16 apart. All loads are scalar.
#include <cuda_runtime.h>

__global__ void strided(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float sa[128][16], sb[16][64];
  int t = threadIdx.x, tx = t % 16, ty = t / 16;
  A += blockIdx.y * 128 * K;
  B += blockIdx.x * 64;
  C += blockIdx.y * 128 * N + blockIdx.x * 64;
  float acc[8][4] = {};
  for (int k0 = 0; k0 < K; k0 += 16) {
    for (int i = t; i < 128 * 16; i += blockDim.x) sa[i / 16][i % 16] = A[i / 16 * K + k0 + i % 16];
    for (int i = t; i < 16 * 64; i += blockDim.x) sb[i / 64][i % 64] = B[(k0 + i / 64) * N + i % 64];
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 4; j++) acc[i][j] += sa[ty + 16 * i][k] * sb[k][tx + 16 * j];
    __syncthreads();
  }
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 4; j++) C[(ty + 16 * i) * N + tx + 16 * j] = acc[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  strided<<<dim3(N / 64, M / 128), 256>>>(A, B, C, M, N, K);
}
