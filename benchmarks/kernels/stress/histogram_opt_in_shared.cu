// One block per multiprocessor keeps 128 KB of counters in opt-in shared memory.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float4* __restrict__ in, unsigned* out, int vectors) {
  extern __shared__ unsigned counts[];
  for (int b = threadIdx.x; b < BINS; b += 1024) counts[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < vectors; i += gridDim.x * blockDim.x) {
    float4 v = in[i];
    atomicInc(&counts[binOf(v.x)], ~0u);
    atomicInc(&counts[binOf(v.y)], ~0u);
    atomicInc(&counts[binOf(v.z)], ~0u);
    atomicInc(&counts[binOf(v.w)], ~0u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += 1024)
    if (counts[b]) atomicAdd(&out[b], counts[b]);
}

void solve(const float* in, unsigned* out, int n) {
  cudaFuncSetAttribute(count, cudaFuncAttributeMaxDynamicSharedMemorySize, BINS * 4);
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<132, 1024, BINS * 4>>>((const float4*)in, out, n / 4);
}
