// A row pass writes a temporary image, and a column pass filters it, both with constant weights.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__device__ float pixel(const float* in, int y, int x, int h) {
  return y >= 0 && y < h && x >= 0 && x < W ? in[y * W + x] : 0.0f;
}

__constant__ float across[SPAN] = {0.5f, 0.25f, 0.25f}, down[SPAN] = {1.0f};
__device__ float middle[1 << 24];
__global__ void rows(const float* in, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  float s = 0;
  for (int j = 0; j < SPAN; ++j) s += across[j] * pixel(in, y, x + j - RADIUS, h);
  middle[y * W + x] = s;
}

__global__ void columns(float* out, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y;
  float s = 0;
  for (int i = 0; i < SPAN; ++i) s += down[i] * pixel(middle, y + i - RADIUS, x, h);
  out[y * W + x] = s;
}

void solve(const float* in, float* out, int n) {
  rows<<<dim3(W / 256, n / W), 256>>>(in, n / W);
  columns<<<dim3(W / 256, n / W), 256>>>(out, n / W);
}
