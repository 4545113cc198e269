// Each block counts into its own bins in shared memory, so few atomics reach global memory.

constexpr int kBins = 256;

__global__ void count(const unsigned char* bytes, unsigned* counts, int n) {
  __shared__ unsigned bins[kBins];
  bins[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * kBins + threadIdx.x; i < n; i += gridDim.x * kBins) atomicAdd(&bins[bytes[i]], 1);
  __syncthreads();
  atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

void histogram(const unsigned char* bytes, unsigned* counts, int n) {
  cudaMemset(counts, 0, kBins * sizeof(unsigned));
  count<<<(n + 64 * kBins - 1) / (64 * kBins), kBins>>>(bytes, counts, n);
}
