// Each input pixel adds its weighted value to all the outputs that it touches, with global float atomics.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__constant__ float weights[SPAN][SPAN] = {{0.5f, 0.25f, 0.25f}};
__global__ void splat(const float* in, float* out, int h) {
  int x = blockIdx.x * 64 + threadIdx.x, y = blockIdx.y * 4 + threadIdx.y;
  float v = in[y * W + x];
  for (int i = 0; i < SPAN; ++i)
    for (int j = 0; j < SPAN; ++j) {
      int row = y - i + RADIUS, column = x - j + RADIUS;
      if (row >= 0 && row < h && column >= 0 && column < W)
        atomicAdd(&out[row * W + column], weights[i][j] * v);
    }
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, n * sizeof(float));
  splat<<<dim3(W / 64, n / W / 4), dim3(64, 4)>>>(in, out, n / W);
}
