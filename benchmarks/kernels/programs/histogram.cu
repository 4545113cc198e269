// Counts n values from [-1, 1] into BINS bins, ITEMS for each thread. PRIVATE counts in shared memory first.

__global__ void count(const float* in, unsigned* bins, int n) {
#ifdef PRIVATE
  __shared__ unsigned counts[BINS];
  for (int bin = threadIdx.x; bin < BINS; bin += 256) counts[bin] = 0;
  __syncthreads();
#else
  unsigned* counts = bins;
#endif
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256)
    atomicAdd(&counts[min(int((in[i] + 1) * (BINS / 2)), BINS - 1)], 1);
#ifdef PRIVATE
  __syncthreads();
  for (int bin = threadIdx.x; bin < BINS; bin += 256) atomicAdd(&bins[bin], counts[bin]);
#endif
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<(n + 256 * ITEMS - 1) / (256 * ITEMS), 256>>>(in, out, n);
}
