// Asynchronous copies fill a shared tile with its halo, and each thread makes a column of eight outputs.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

constexpr int TALL = 32 + 2 * RADIUS, WIDE = 64 + 2 * RADIUS;
__constant__ float weights[SPAN][SPAN] = {{0.5f, 0.25f, 0.25f}};
__global__ void filter(const float* in, float* out, int h) {
  __shared__ float tile[TALL][WIDE];
  int top = blockIdx.y * 32, left = blockIdx.x * 64;
  for (int k = threadIdx.x; k < TALL * WIDE; k += 256) {
    int r = k / WIDE, c = k % WIDE, y = top + r - RADIUS, x = left + c - RADIUS;
    if (y >= 0 && y < h && x >= 0 && x < W)
      __pipeline_memcpy_async(&tile[r][c], in + y * W + x, 4);
    else
      tile[r][c] = 0;
  }
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  int x = threadIdx.x % 64, y = threadIdx.x / 64 * 8;
  float s[8] = {};
  for (int j = 0; j < SPAN; ++j)
#pragma unroll
    for (int i = 0; i < SPAN; ++i)
      for (int k = 0; k < 8; ++k) s[k] += weights[i][j] * tile[y + i + k][x + j];
  for (int k = 0; k < 8; ++k) out[(top + y + k) * W + left + x] = s[k];
}

void solve(const float* in, float* out, int n) { filter<<<dim3(W / 64, n / W / 32), 256>>>(in, out, n / W); }
