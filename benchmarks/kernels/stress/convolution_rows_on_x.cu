// Thread x runs down the rows, so all accesses are strided, and the weights are staged in shared memory.
#include <cuda_runtime.h>

constexpr int W = 4096, SPAN = 2 * RADIUS + 1;

__device__ float weights[SPAN * SPAN] = {0.5f, 0.25f, 0.25f};
__global__ void filter(const float* in, float* out, int h) {
  __shared__ float w[SPAN * SPAN];
  int t = threadIdx.y * 32 + threadIdx.x;
  if (t < SPAN * SPAN) w[t] = weights[t];
  __syncthreads();
  int y = blockIdx.x * 32 + threadIdx.x, x = blockIdx.y * 32 + threadIdx.y;
  float s = 0;
  for (int row = max(y - RADIUS, 0); row <= min(y + RADIUS, h - 1); ++row)
    for (int column = max(x - RADIUS, 0); column <= min(x + RADIUS, W - 1); ++column)
      s += w[(row - y + RADIUS) * SPAN + column - x + RADIUS] * in[row * W + column];
  out[y * W + x] = s;
}

void solve(const float* in, float* out, int n) {
  filter<<<dim3(n / W / 32, W / 32), dim3(32, 32)>>>(in, out, n / W);
}
