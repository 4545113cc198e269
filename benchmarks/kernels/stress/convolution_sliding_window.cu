// Each thread walks down 32 rows of a column with the whole window in registers.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__device__ float pixel(const float* in, int y, int x, int h) {
  return y >= 0 && y < h && x >= 0 && x < W ? in[y * W + x] : 0.0f;
}

__constant__ float weights[SPAN][SPAN] = {{0.5f, 0.25f, 0.25f}};
__global__ void filter(const float* __restrict__ in, float* __restrict__ out, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, top = blockIdx.y * 32;
  float window[SPAN][SPAN];
  for (int i = 1; i < SPAN; ++i)
    for (int j = 0; j < SPAN; ++j) window[i][j] = pixel(in, top + i - 1 - RADIUS, x + j - RADIUS, h);
  for (int y = top; y < top + 32; ++y) {
    float s = 0;
#pragma unroll
    for (int i = 0; i < SPAN; ++i)
#pragma unroll
      for (int j = 0; j < SPAN; ++j) {
        window[i][j] = i + 1 < SPAN ? window[(i + 1) % SPAN][j] : pixel(in, y + RADIUS, x + j - RADIUS, h);
        s += weights[i][j] * window[i][j];
      }
    out[y * W + x] = s;
  }
}

void solve(const float* in, float* out, int n) { filter<<<dim3(W / 128, n / W / 32), 128>>>(in, out, n / W); }
