// Each thread walks 32 consecutive values and merges runs of one bin before it adds to a shared histogram.
#include <cuda_runtime.h>

#define COARSE 32

__global__ void histo_kernel(const float* data, unsigned int* histo, int length) {
  __shared__ unsigned int histo_s[BINS];
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) histo_s[bin] = 0u;
  __syncthreads();
  int tid = blockIdx.x * blockDim.x + threadIdx.x;
  int previous = 0;
  unsigned int run = 0;
  for (int i = tid * COARSE; i < min((tid + 1) * COARSE, length); i++) {
    int bin = (int)((data[i] + 1.0f) * (BINS / 2));
    if (bin >= BINS) bin = BINS - 1;
    if (bin != previous) {
      if (run > 0) atomicAdd(&histo_s[previous], run);
      previous = bin;
      run = 0;
    }
    run++;
  }
  if (run > 0) atomicAdd(&histo_s[previous], run);
  __syncthreads();
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&histo[bin], histo_s[bin]);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  histo_kernel<<<(n + 256 * COARSE - 1) / (256 * COARSE), 256>>>(in, out, n);
}
