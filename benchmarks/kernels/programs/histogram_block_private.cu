// One value per thread, counted in a shared histogram whose nonzero bins are added to the result.
#include <cuda_runtime.h>

__global__ void count(const float* in, unsigned* out, int n) {
  __shared__ unsigned local[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) local[b] = 0;
  __syncthreads();
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int bin = min(int((in[i] + 1) * (BINS / 2)), BINS - 1);
    atomicAdd(&local[bin], 1u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) {
    if (local[b] > 0) atomicAdd(&out[b], local[b]);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<(n + 1023) / 1024, 1024>>>(in, out, n);
}
