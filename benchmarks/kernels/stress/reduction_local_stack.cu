// Threads sum pairwise with a binary-counter stack in a local array, then warps add atomically.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__global__ void sum(const float* in, float* out, int n) {
  float stack[24];
  int top = 0, seen = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = in[i];
    for (int carry = seen++; carry & 1; carry >>= 1) v += stack[--top];
    stack[top++] = v;
  }
  float s = 0;
  while (top > 0) s += stack[--top];
  s = warpSum(s);
  if (threadIdx.x % 32 == 0) atomicAdd(out, s);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  sum<<<600, 192>>>(in, out, n);
}
