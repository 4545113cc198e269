// The host walks over chunks of 65536 with two launches each, taking the carry from the last output.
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

__device__ float totals[256];
__global__ void tiles(const float* in, float* out) {
  __shared__ float ends[8];
  int i = blockIdx.x * blockDim.x + threadIdx.x, warp = threadIdx.x / 32;
  float v = warpScan(in[i]);
  if (threadIdx.x % 32 == 31) ends[warp] = v;
  __syncthreads();
  for (int w = 0; w < warp; ++w) v += ends[w];
  out[i] = v;
  if (threadIdx.x == 255) totals[blockIdx.x] = v;
}

__global__ void lift(float* out, bool first) {
  float s = 0;
  for (int b = threadIdx.x % 32; b < blockIdx.x; b += 32) s += totals[b];
  out[blockIdx.x * blockDim.x + threadIdx.x] += warpSum(s) + (first ? 0.0f : out[-1]);
}

void solve(const float* in, float* out, int n) {
  for (int at = 0; at < n; at += 65536) {
    tiles<<<256, 256>>>(in + at, out + at);
    lift<<<256, 256>>>(out + at, at == 0);
  }
}
