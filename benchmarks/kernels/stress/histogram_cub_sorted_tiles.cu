// CUB's block histogram sorts each tile of byte-sized bin numbers to count it.
#include <cuda_runtime.h>
#pragma push_macro("BINS")  // CUB uses the name for a template parameter.
#undef BINS
#include <cub/block/block_histogram.cuh>
#pragma pop_macro("BINS")

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out, int n) {
  using Histogram = cub::BlockHistogram<unsigned char, 128, 8, BINS, cub::BLOCK_HISTO_SORT>;
  __shared__ Histogram::TempStorage temp;
  __shared__ unsigned counts[BINS];
  unsigned char bins[8];
  for (int k = 0; k < 8; ++k) bins[k] = binOf(in[blockIdx.x * 1024 + k * 128 + threadIdx.x]);
  Histogram(temp).Histogram(bins, counts);
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += 128) atomicAdd(&out[b], counts[b]);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<n / 1024, 128>>>(in, out, n);
}
