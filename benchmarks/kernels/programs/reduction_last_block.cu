// Blocks sum spans with butterfly shuffles, and the last block to take a ticket adds the partial sums.
#include <cuda_runtime.h>

constexpr int kThreads = 256, kItems = 32;

__device__ unsigned tickets;

__device__ float BlockSum(float v) {
  __shared__ float per_warp[kThreads / 32];
  for (int mask = 16; mask; mask >>= 1) v += __shfl_xor_sync(~0u, v, mask);
  if (threadIdx.x % 32 == 0) per_warp[threadIdx.x / 32] = v;
  __syncthreads();
  v = 0;
  for (float w : per_warp) v += w;
  return v;
}

__global__ void Sum(const float* __restrict__ in, volatile float* partial, float* out) {
  __shared__ bool last;
  float v = 0;
#pragma unroll
  for (int i = 0; i < kItems; ++i) v += in[(blockIdx.x * kItems + i) * kThreads + threadIdx.x];
  v = BlockSum(v);
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = v;
    __threadfence();
    last = atomicInc(&tickets, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  v = 0;
  for (int b = threadIdx.x; b < gridDim.x; b += kThreads) v += partial[b];
  v = BlockSum(v);
  if (threadIdx.x == 0) *out = v;
}

void solve(const float* in, float* out, int n) {
  static float* partial;
  if (!partial) cudaMalloc(&partial, 4096 * sizeof(float));
  Sum<<<n / (kThreads * kItems), kThreads>>>(in, partial, out);
}
