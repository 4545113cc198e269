// Four stages of 256x64 tiles, where four-byte asynchronous copies turn A for 16x8 results per thread.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__global__ void __launch_bounds__(128) product(const float* A, const float* B, float* C, int N, int K) {
  __shared__ __align__(16) float As[4][8][260], Bs[4][8][64];
  int t = threadIdx.x, x = t % 8 * 4, y = t / 8 * 4, m0 = blockIdx.y * 256, n0 = blockIdx.x * 64;
  auto fetch = [&](int k0) {
    int s = k0 / 8 % 4;
    if (k0 < K) {
#pragma unroll
      for (int r = 0; r < 256; r += 16)
        __pipeline_memcpy_async(&As[s][t % 8][r + t / 8], A + (m0 + r + t / 8) * K + k0 + t % 8, 4);
      __pipeline_memcpy_async(&Bs[s][t / 16][t % 16 * 4], B + (k0 + t / 16) * N + n0 + t % 16 * 4, 16);
    }
    __pipeline_commit();
  };
  float c[16][8] = {};
  for (int s = 0; s < 3; s++) fetch(s * 8);
  for (int k0 = 0; k0 < K; k0 += 8) {
    __pipeline_wait_prior(2);
    __syncthreads();
    fetch(k0 + 24);
    int s = k0 / 8 % 4;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      __align__(16) float a[16], b[8];
      for (int i = 0; i < 4; i++) ((float4*)a)[i] = *(float4*)&As[s][k][i * 64 + y];
      for (int j = 0; j < 2; j++) ((float4*)b)[j] = *(float4*)&Bs[s][k][j * 32 + x];
#pragma unroll
      for (int e = 0; e < 128; e++) c[e / 8][e % 8] += a[e / 8] * b[e % 8];
    }
  }
#pragma unroll
  for (int i = 0; i < 16; i++)
#pragma unroll
    for (int j = 0; j < 8; j += 4)
      *(float4*)&C[(m0 + i / 4 * 64 + y + i % 4) * N + n0 + j * 8 + x] =
          make_float4(c[i][j], c[i][j + 1], c[i][j + 2], c[i][j + 3]);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 256), 128>>>(A, B, C, N, K);
}
