// Shared counters are raised with a compare-and-swap loop.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out, int n) {
  __shared__ unsigned counts[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) counts[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    unsigned* slot = &counts[binOf(in[i])];
    unsigned seen = *(volatile unsigned*)slot, expected;
    do {
      expected = seen;
      seen = atomicCAS(slot, expected, expected + 1);
    } while (seen != expected);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&out[b], counts[b]);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<512, 256>>>(in, out, n);
}
