// Pairs are contracted into a pyramid of half-size arrays and expanded again, with one launch per level.
#include <cuda_runtime.h>

__global__ void contract(const float2* in, float* half, int pairs) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= pairs) return;
  float2 v = in[i];
  half[i] = v.x + v.y;
}

__global__ void expand(const float* in, const float* half, float* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  if (i % 2)
    out[i] = half[i / 2];
  else
    out[i] = in[i] + (i ? half[i / 2 - 1] : 0);
}

static void level(const float* in, float* out, float* work, int n) {
  if (n == 1) return;
  contract<<<(n / 2 + 383) / 384, 384>>>((const float2*)in, work, n / 2);
  level(work, work, work + n / 2, n / 2);
  expand<<<(n + 383) / 384, 384>>>(in, work, out, n);
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, sizeof(float) << 24);
  level(in, out, work, n);
}
