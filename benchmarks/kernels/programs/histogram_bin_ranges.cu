// One kernel stores each value's bin, then each row of blocks counts one range of 256 bins in shared memory.
#include <cuda_runtime.h>

__global__ void findBins(const float* in, unsigned short* bins, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) bins[i] = min((int)((in[i] + 1) * (BINS / 2)), BINS - 1);
}

__global__ void countRange(const unsigned short* bins, unsigned* out, int n) {
  __shared__ unsigned counts[256];
  int low = blockIdx.y * 256;
  counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) {
    int b = bins[i] - low;
    if (b >= 0 && b < 256) atomicAdd(&counts[b], 1);
  }
  __syncthreads();
  if (low + threadIdx.x < BINS) atomicAdd(&out[low + threadIdx.x], counts[threadIdx.x]);
}

void solve(const float* in, unsigned* out, int n) {
  static unsigned short* bins;
  if (!bins) cudaMalloc(&bins, (size_t)16777216 * sizeof(unsigned short));
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  findBins<<<(n + 255) / 256, 256>>>(in, bins, n);
  countRange<<<dim3(128, (BINS + 255) / 256), 256>>>(bins, out, n);
}
