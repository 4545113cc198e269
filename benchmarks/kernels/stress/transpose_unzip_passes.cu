// Twelve passes each unzip even and odd elements, which rotates the index bits into transposed order.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void unzip(const float2* in, float* out, int half) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  float2 v = in[i];
  out[i] = v.x;
  out[half + i] = v.y;
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, sizeof(float) << 24);
  for (int pass = 0; (1 << pass) < W; ++pass) {
    float* to = pass % 2 ? out : work;
    unzip<<<n / 1024, 512>>>((const float2*)in, to, n / 2);
    in = to;
  }
}
