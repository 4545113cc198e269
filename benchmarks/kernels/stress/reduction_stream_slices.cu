// Thirty-two slices are dealt to four streams, and a last warp adds the slices' totals.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ float totals[32];
__global__ void slice(const float* in, int count, int which) {
  float s = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    s += __ldcs(in + i);
  s = warpSum(s);
  if (threadIdx.x % 32 == 0) atomicAdd(&totals[which], s);
}

__global__ void finish(float* out) {
  float s = warpSum(totals[threadIdx.x]);
  totals[threadIdx.x] = 0;
  if (threadIdx.x == 0) *out = s;
}

void solve(const float* in, float* out, int n) {
  static cudaStream_t streams[4];
  if (!streams[0])
    for (auto& s : streams) cudaStreamCreate(&s);
  for (int k = 0; k < 32; ++k) slice<<<48, 256, 0, streams[k % 4]>>>(in + k * (n / 32), n / 32, k);
  cudaDeviceSynchronize();
  finish<<<1, 32>>>(out);
}
