// One loop over the taps divides by a run-time span and sums in double, with the weights in global memory.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__device__ float pixel(const float* in, int y, int x, int h) {
  return y >= 0 && y < h && x >= 0 && x < W ? in[y * W + x] : 0.0f;
}

__device__ double weights[SPAN * SPAN] = {0.5, 0.25, 0.25};
__global__ void filter(const float* in, float* out, int width, int h, int span) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, y = i / width, x = i % width;
  double s = 0;
  for (int k = 0; k < span * span; ++k)
    s += weights[k] * pixel(in, y + k / span - span / 2, x + k % span - span / 2, h);
  out[i] = (float)s;
}

void solve(const float* in, float* out, int n) { filter<<<n / 128, 128>>>(in, out, W, n / W, SPAN); }
