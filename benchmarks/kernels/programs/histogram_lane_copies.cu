// Eight interleaved copies of a shared histogram, chosen by lane, are filled by an unrolled grid-stride loop.
#include <cuda_runtime.h>

template <int COPIES>
__global__ void replicated(const float* __restrict__ values, unsigned* __restrict__ counts, size_t n) {
  __shared__ unsigned local[BINS * COPIES];
  for (int i = threadIdx.x; i < BINS * COPIES; i += blockDim.x) local[i] = 0;
  __syncthreads();
  const size_t step = size_t(gridDim.x) * blockDim.x;
#pragma unroll 4
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += step) {
    const int bin = min(BINS - 1, static_cast<int>((values[i] + 1.f) * (BINS / 2)));
    atomicAdd(local + bin * COPIES + threadIdx.x % COPIES, 1);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) {
    unsigned total = 0;
    for (int c = 0; c < COPIES; ++c) total += local[bin * COPIES + c];
    atomicAdd(counts + bin, total);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemsetAsync(out, 0, sizeof(unsigned) * BINS);
  replicated<8><<<216, 1024>>>(in, out, n);
}
