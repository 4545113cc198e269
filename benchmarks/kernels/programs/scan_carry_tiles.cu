// Blocks sum their spans, then scan them tile by tile with shuffles and a running carry.
#include <cuda_runtime.h>
__device__ float block_scan(float v, float& total) {
  __shared__ float warps[8];
  for (int d = 1; d < 32; d *= 2) {
    float u = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += u;
  }
  if (threadIdx.x % 32 == 31) warps[threadIdx.x / 32] = v;
  __syncthreads();
  total = 0;
  for (int w = 0; w < 8; w++) {
    if (w < threadIdx.x / 32) v += warps[w];
    total += warps[w];
  }
  __syncthreads();
  return v;
}

__global__ void sum(const float* in, float* totals, int n) {
  float s = 0, total;
  for (int i = blockIdx.x * 16384 + threadIdx.x; i < n && i < (blockIdx.x + 1) * 16384; i += 256) s += in[i];
  block_scan(s, total);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

__global__ void scan(const float* in, float* out, const float* totals, int n) {
  float s = 0, carry, total;
  for (int b = threadIdx.x; b < blockIdx.x; b += 256) s += totals[b];
  block_scan(s, carry);
  for (int i = blockIdx.x * 16384 + threadIdx.x; i < n && i < (blockIdx.x + 1) * 16384; i += 256) {
    out[i] = carry + block_scan(in[i], total);
    carry += total;
  }
}

void solve(const float* in, float* out, int n) {
  static float* totals;
  if (!totals) cudaMalloc(&totals, 1024 * sizeof(float));
  int blocks = (n + 16383) / 16384;
  sum<<<blocks, 256>>>(in, totals, n);
  scan<<<blocks, 256>>>(in, out, totals, n);
}
