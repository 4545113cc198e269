// For each bin in turn, a counting barrier tells the block how many of its threads hold that bin.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out, int n) {
  unsigned mine = 0;
  for (int base = blockIdx.x * 512; base < n; base += gridDim.x * 512) {
    int bin = binOf(in[base + threadIdx.x]);
    for (int b = 0; b < BINS; ++b) {
      int votes = __syncthreads_count(bin == b);
      if (threadIdx.x == b) mine += votes;
    }
  }
  if (threadIdx.x < BINS) atomicAdd(&out[threadIdx.x], mine);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<528, 512>>>(in, out, n);
}
