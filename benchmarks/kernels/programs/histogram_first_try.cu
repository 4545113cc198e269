// One thread and one global atomic for each value.
#include <cuda_runtime.h>

__device__ int bin_of(float x) {
  int bin = int((x + 1) * (BINS / 2));
  return min(bin, BINS - 1);
}

__global__ void count(const float* in, unsigned* out, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) {
    int bin = bin_of(in[i]);
    atomicAdd(&out[bin], 1u);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  int threads = 256;
  int blocks = (n + threads - 1) / threads;
  count<<<blocks, threads>>>(in, out, n);
}
