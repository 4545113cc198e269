// Each warp stages its own rows of A without block barriers, and a lane sums 32 rows of one column.
#include <cuda_runtime.h>

constexpr int kWarps = 4;

__global__ void WarpGemm(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                         int n, int k) {
  __shared__ float staged[kWarps][32][16];
  const int lane = threadIdx.x, warp = threadIdx.y;
  const int row0 = (blockIdx.y * kWarps + warp) * 32, col = blockIdx.x * 32 + lane;
  float sums[32] = {};
  for (int k0 = 0; k0 < k; k0 += 16) {
    float column[16];
#pragma unroll
    for (int i = 0; i < 16; ++i) {
      const int r = 2 * i + lane / 16;
      staged[warp][r][lane % 16] = a[(row0 + r) * k + k0 + lane % 16];
      column[i] = b[(k0 + i) * n + col];
    }
    __syncwarp();
#pragma unroll
    for (int r = 0; r < 32; ++r) {
#pragma unroll
      for (int i = 0; i < 16; ++i) sums[r] = fmaf(staged[warp][r][i], column[i], sums[r]);
    }
    __syncwarp();
  }
#pragma unroll
  for (int r = 0; r < 32; ++r) c[(row0 + r) * n + col] = sums[r];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  WarpGemm<<<dim3(N / 32, M / (32 * kWarps)), dim3(32, kWarps)>>>(A, B, C, N, K);
}
