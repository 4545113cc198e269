// Each thread owns a row of 16-bit counters in global memory, updated without atomics and then summed.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

constexpr int THREADS = 32768;
__global__ void count(const float* in, unsigned short* rows, int n) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  for (int i = t; i < n; i += THREADS) ++rows[t * BINS + binOf(in[i])];
}

__global__ void merge(const unsigned short* rows, unsigned* out) {
  unsigned s = 0;
  for (int t = threadIdx.x; t < THREADS; t += blockDim.x) s += rows[t * BINS + blockIdx.x];
  atomicAdd(&out[blockIdx.x], s);
}

void solve(const float* in, unsigned* out, int n) {
  static unsigned short* rows;
  if (!rows) cudaMalloc(&rows, THREADS * BINS * 2);
  cudaMemset(rows, 0, THREADS * BINS * 2);
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<THREADS / 64, 64>>>(in, rows, n);
  merge<<<BINS, 256>>>(rows, out);
}
