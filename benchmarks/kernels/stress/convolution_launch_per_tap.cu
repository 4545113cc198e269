// One launch for each tap adds a shifted and scaled image to the output.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__device__ float pixel(const float* in, int y, int x, int h) {
  return y >= 0 && y < h && x >= 0 && x < W ? in[y * W + x] : 0.0f;
}

__global__ void tap(const float* in, float* out, int h, int dy, int dx, float weight) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] += weight * pixel(in, i / W + dy, i % W + dx, h);
}

void solve(const float* in, float* out, int n) {
  static const float weights[SPAN][SPAN] = {{0.5f, 0.25f, 0.25f}};
  cudaMemset(out, 0, n * sizeof(float));
  for (int i = 0; i < SPAN; ++i)
    for (int j = 0; j < SPAN; ++j)
      tap<<<n / 512, 512>>>(in, out, n / W, i - RADIUS, j - RADIUS, weights[i][j]);
}
