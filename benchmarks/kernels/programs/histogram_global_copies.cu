// Blocks count into 16 copies of the histogram in global memory, and a second kernel adds the copies.
#include <cuda_runtime.h>

constexpr int COPIES = 16;

__global__ void count(const float* in, unsigned* copies, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= n) return;
  int bin = min(int((in[i] + 1) * (BINS / 2)), BINS - 1);
  atomicAdd(&copies[blockIdx.x % COPIES * BINS + bin], 1u);
}

__global__ void merge(const unsigned* copies, unsigned* out) {
  int bin = blockIdx.x * blockDim.x + threadIdx.x;
  if (bin >= BINS) return;
  unsigned sum = 0;
  for (int c = 0; c < COPIES; c++) sum += copies[c * BINS + bin];
  out[bin] = sum;
}

void solve(const float* in, unsigned* out, int n) {
  static unsigned* copies;
  size_t bytes = COPIES * BINS * sizeof(unsigned);
  if (!copies) cudaMalloc(&copies, bytes);
  cudaMemset(copies, 0, bytes);
  count<<<n / 256, 256>>>(in, copies, n);
  merge<<<(BINS + 127) / 128, 128>>>(copies, out);
}
