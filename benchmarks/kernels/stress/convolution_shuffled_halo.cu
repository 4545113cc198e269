// Overlapping warps load each row once and fetch their neighbours' pixels with shuffles.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__device__ float pixel(const float* in, int y, int x, int h) {
  return y >= 0 && y < h && x >= 0 && x < W ? in[y * W + x] : 0.0f;
}

constexpr int USEFUL = 32 - 2 * RADIUS;
__constant__ float weights[SPAN][SPAN] = {{0.5f, 0.25f, 0.25f}};
__global__ void filter(const float* in, float* out, int h) {
  int x = blockIdx.x * USEFUL + threadIdx.x, y = blockIdx.y * 8 + threadIdx.y;
  float s = 0;
  for (int i = 0; i < SPAN; ++i) {
    float v = pixel(in, y + i - RADIUS, x - RADIUS, h);
    for (int j = 0; j < SPAN; ++j) s += weights[i][j] * __shfl_down_sync(~0u, v, j);
  }
  if (threadIdx.x < USEFUL && x < W) out[y * W + x] = s;
}

void solve(const float* in, float* out, int n) {
  filter<<<dim3((W + USEFUL - 1) / USEFUL, n / W / 8), dim3(32, 8)>>>(in, out, n / W);
}
