// Stream-K: blocks take equal shares of all the tiles' depth steps, and add unfinished tiles with atomics.
#include <cuda_runtime.h>

constexpr int TILE = 128, STEP = 16, BLOCKS = 216;

__global__ void __launch_bounds__(256, 2)
    stream_k(const float* __restrict__ A, const float* __restrict__ B, float* C, int M, int N, int K) {
  __shared__ float As[STEP][TILE + 4];
  __shared__ __align__(16) float Bs[STEP][TILE];
  const int tid = threadIdx.x, tx = tid % 16, ty = tid / 16;
  const int steps = K / STEP, total = (M / TILE) * (N / TILE) * steps;
  const int share = (total + gridDim.x - 1) / gridDim.x;
  int at = blockIdx.x * share;
  const int end = min(at + share, total);
  while (at < end) {
    const int tile = at / steps, first = at % steps, last = min(steps, first + end - at);
    const int m0 = tile / (N / TILE) * TILE, n0 = tile % (N / TILE) * TILE;
    float acc[8][8] = {};
    for (int s = first; s < last; s++) {
#pragma unroll
      for (int h = 0; h < 2; h++) {
        const int v = tid + 256 * h, r = v / 4, k = v % 4 * 4;
        const float4 a = *(const float4*)(A + (m0 + r) * K + s * STEP + k);
        As[k][r] = a.x, As[k + 1][r] = a.y, As[k + 2][r] = a.z, As[k + 3][r] = a.w;
        *(float4*)&Bs[v / 32][v % 32 * 4] = *(const float4*)(B + (s * STEP + v / 32) * N + n0 + v % 32 * 4);
      }
      __syncthreads();
#pragma unroll
      for (int k = 0; k < STEP; k++)
#pragma unroll
        for (int i = 0; i < 8; i++)
#pragma unroll
          for (int j = 0; j < 8; j++) acc[i][j] += As[k][ty * 8 + i] * Bs[k][tx + 16 * j];
      __syncthreads();
    }
    const bool whole = last - first == steps;
#pragma unroll
    for (int i = 0; i < 8; i++)
#pragma unroll
      for (int j = 0; j < 8; j++) {
        float* out = C + (m0 + ty * 8 + i) * N + n0 + tx + 16 * j;
        if (whole)
          *out = acc[i][j];
        else
          atomicAdd(out, acc[i][j]);
      }
    at += last - first;
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaMemsetAsync(C, 0, sizeof(float) * M * N);
  stream_k<<<BLOCKS, 256>>>(A, B, C, M, N, K);
}
