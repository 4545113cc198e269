// 64x64 tiles, double-buffered with asynchronous copies, and 4x4 outputs per thread.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__global__ void buffered(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ __align__(16) float sa[2][64][20], sb[2][16][64];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4, row = blockIdx.y * 64, col = blockIdx.x * 64;
  auto fetch = [&](int s, int k0) {
    __pipeline_memcpy_async(&sa[s][t / 4][t % 4 * 4], &A[(row + t / 4) * K + k0 + t % 4 * 4], 16);
    __pipeline_memcpy_async(&sb[s][t / 16][x], &B[(k0 + t / 16) * N + col + x], 16);
    __pipeline_commit();
  };
  float acc[4][4] = {};
  fetch(0, 0);
  for (int k0 = 0, s = 0; k0 < K; k0 += 16, s ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (k0 + 16 < K) fetch(s ^ 1, k0 + 16);
#pragma unroll
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) acc[i][j] += sa[s][y + i][k] * sb[s][k][x + j];
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(row + y + i) * N + col + x + j] = acc[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  buffered<<<dim3(N / 64, M / 64), 256>>>(A, B, C, M, N, K);
}
