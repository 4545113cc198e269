// Warps push 64-bit fixed-point totals to every later segment with atomics, then scan with integer shuffles.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

template <class V>
__device__ V warpScan(V v) {
  for (int d = 1; d < 32; d *= 2) {
    V below = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += below;
  }
  return v;
}

constexpr int SEGMENTS = 2048;
constexpr float SCALE = 274877906944.0f;
__global__ void push(const float* in, unsigned long long* offsets, int length) {
  int segment = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
  long long s = 0;
  for (int k = lane; k < length; k += 32) s += __float2ll_rn(in[segment * length + k] * SCALE);
  s = warpSum(s);
  for (int k = segment + 1 + lane; k < SEGMENTS; k += 32) atomicAdd(&offsets[k], (unsigned long long)s);
}

__global__ void scan(const float* in, float* out, const unsigned long long* offsets, int length) {
  int segment = (blockIdx.x * blockDim.x + threadIdx.x) / 32;
  long long carry = offsets[segment];
  for (int i = segment * length + threadIdx.x % 32; i < (segment + 1) * length; i += 32) {
    long long v = carry + warpScan(__float2ll_rn(in[i] * SCALE));
    out[i] = (float)v / SCALE;
    carry = __shfl_sync(~0u, v, 31);
  }
}

void solve(const float* in, float* out, int n) {
  static unsigned long long* offsets;
  if (!offsets) cudaMalloc(&offsets, SEGMENTS * 8);
  cudaMemsetAsync(offsets, 0, SEGMENTS * 8);
  push<<<SEGMENTS / 4, 128>>>(in, offsets, n / SEGMENTS);
  scan<<<SEGMENTS / 4, 128>>>(in, out, offsets, n / SEGMENTS);
}
