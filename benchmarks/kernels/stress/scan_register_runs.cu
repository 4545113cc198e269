// Threads hold 32 consecutive values from float4 loads, and the same kernel runs for totals and for results.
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

__device__ float totals[2048];
template <bool WRITE>
__global__ void pass(const float4* in, float4* out) {
  __shared__ float ends[8];
  int t = threadIdx.x, first = (blockIdx.x * blockDim.x + threadIdx.x) * 8;
  float4 v[8];
  float s = 0;
  for (int k = 0; k < 8; ++k) {
    v[k] = in[first + k];
    v[k].x += s, v[k].y += v[k].x, v[k].z += v[k].y, s = v[k].w += v[k].z;
  }
  float upTo = warpScan(s), add = __shfl_up_sync(~0u, upTo, 1);
  if (t % 32 == 0) add = 0;
  if (t % 32 == 31) ends[t / 32] = upTo;
  __syncthreads();
  for (int w = 0; w < t / 32; ++w) add += ends[w];
  if (!WRITE) {
    if (t == 255) totals[blockIdx.x] = add + s;
    return;
  }
  float earlier = 0;
  for (int b = t % 32; b < blockIdx.x; b += 32) earlier += totals[b];
  add += warpSum(earlier);
  for (int k = 0; k < 8; ++k)
    out[first + k] = make_float4(v[k].x + add, v[k].y + add, v[k].z + add, v[k].w + add);
}

void solve(const float* in, float* out, int n) {
  pass<false><<<n / 8192, 256>>>((const float4*)in, nullptr);
  pass<true><<<n / 8192, 256>>>((const float4*)in, (float4*)out);
}
