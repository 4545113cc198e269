// Each thread counts in its own local array, and warps join the counts with redux.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out, int n) {
  unsigned counts[BINS] = {};
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
    ++counts[binOf(in[i])];
  for (int b = 0; b < BINS; ++b) {
    unsigned total = __reduce_add_sync(~0u, counts[b]);
    if (threadIdx.x % 32 == 0) atomicAdd(&out[b], total);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<396, 128>>>(in, out, n);
}
