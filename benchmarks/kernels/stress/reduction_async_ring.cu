// Each thread keeps a ring of four 16-byte asynchronous copies in flight and sums them from shared memory.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__global__ void sum(const float4* in, float* out, int steps) {
  __shared__ float4 ring[4][128];
  int t = threadIdx.x;
  in += blockIdx.x * steps * 128 + t;
  float s = 0;
  for (int k = 0; k < steps + 3; ++k) {
    if (k < steps) __pipeline_memcpy_async(&ring[k % 4][t], in + k * 128, 16);
    __pipeline_commit();
    if (k < 3) continue;
    __pipeline_wait_prior(3);
    float4 v = ring[(k - 3) % 4][t];
    s += (v.x + v.y) + (v.z + v.w);
  }
  s = warpSum(s);
  if (t % 32 == 0) atomicAdd(out, s);
}

void solve(const float* in, float* out, int n) {
  cudaMemsetAsync(out, 0, sizeof(float));
  sum<<<256, 128>>>((const float4*)in, out, n / (256 * 512));
}
