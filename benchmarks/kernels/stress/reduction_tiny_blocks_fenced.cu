// One-warp blocks publish a sum each behind a fence, and the last of every 256 adds up its group.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ volatile float partial[1 << 19];
__device__ unsigned arrived[2048];
__global__ void sum(const float* in, float* out) {
  int lane = threadIdx.x, group = blockIdx.x / 256;
  float s = warpSum(in[blockIdx.x * 32 + lane]);
  unsigned ticket = 0;
  if (lane == 0) {
    partial[blockIdx.x] = s;
    __threadfence();
    ticket = atomicInc(&arrived[group], 255);
  }
  if (__shfl_sync(~0u, ticket, 0) != 255) return;
  __threadfence();
  s = 0;
  for (int k = lane; k < 256; k += 32) s += partial[group * 256 + k];
  s = warpSum(s);
  if (lane == 0) atomicAdd(out, s);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  sum<<<n / 32, 32>>>(in, out);
}
