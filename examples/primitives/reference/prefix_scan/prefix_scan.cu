// Scans each block's part, scans the parts' totals in the same way, and adds those back.

constexpr int kWarp = 32;
constexpr int kThreads = 256;

__device__ unsigned scan_warp(unsigned value) {
  for (int step = 1; step < kWarp; step *= 2) {
    const unsigned before = __shfl_up_sync(~0u, value, step);
    if (threadIdx.x % kWarp >= step) value += before;
  }
  return value;
}

__global__ void scan_parts(unsigned* x, unsigned* totals, int n) {
  __shared__ unsigned warp_totals[kThreads / kWarp];
  const int i = blockIdx.x * kThreads + threadIdx.x;
  const int warp = threadIdx.x / kWarp;
  unsigned sum = scan_warp(i < n ? x[i] : 0);
  if (threadIdx.x % kWarp == kWarp - 1) warp_totals[warp] = sum;
  __syncthreads();
  for (int earlier = 0; earlier < warp; ++earlier) sum += warp_totals[earlier];
  if (i < n) x[i] = sum;
  if (threadIdx.x == kThreads - 1) totals[blockIdx.x] = sum;
}

__global__ void add_earlier_parts(unsigned* x, const unsigned* totals, int n) {
  const int i = (blockIdx.x + 1) * kThreads + threadIdx.x;
  if (i < n) x[i] += totals[blockIdx.x];
}

void prefix_scan(unsigned* x, int n) {
  const int parts = (n + kThreads - 1) / kThreads;
  unsigned* totals;
  cudaMalloc(&totals, parts * sizeof(unsigned));
  scan_parts<<<parts, kThreads>>>(x, totals, n);
  if (parts > 1) {
    prefix_scan(totals, parts);
    add_earlier_parts<<<parts - 1, kThreads>>>(x, totals, n);
  }
  cudaFree(totals);
}
