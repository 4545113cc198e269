// Each thread counts in its own column of shared memory, without atomics.
#include <cuda_runtime.h>

__global__ void count(const float* in, unsigned* out, int n) {
  __shared__ unsigned h[BINS][33];
  int t = threadIdx.x;
  for (int b = 0; b < BINS; b++) h[b][t] = 0;
  for (int i = blockIdx.x * 32 + t; i < n; i += gridDim.x * 32)
    h[min(int((in[i] + 1) * (BINS / 2)), BINS - 1)][t]++;
  __syncthreads();
  for (int b = t; b < BINS; b += 32) {
    unsigned s = 0;
    for (int j = 0; j < 32; j++) s += h[b][j];
    atomicAdd(&out[b], s);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<n / 8192 + 1, 32>>>(in, out, n);
}
