// Brent-Kung scans of 1024 values per block, with a recursive scan of the block totals.
#include <cuda_runtime.h>

__global__ void scan_block(const float* in, float* out, float* totals, int n) {
  __shared__ float s[1024];
  int t = threadIdx.x, base = blockIdx.x * 1024;
  for (int i = t; i < 1024; i += 512) s[i] = base + i < n ? in[base + i] : 0;
  for (int d = 1; d <= 512; d *= 2) {
    __syncthreads();
    int i = (t + 1) * 2 * d - 1;
    if (i < 1024) s[i] += s[i - d];
  }
  for (int d = 256; d > 0; d /= 2) {
    __syncthreads();
    int i = (t + 1) * 2 * d - 1;
    if (i + d < 1024) s[i + d] += s[i];
  }
  __syncthreads();
  for (int i = t; i < 1024; i += 512)
    if (base + i < n) out[base + i] = s[i];
  if (t == 0) totals[blockIdx.x] = s[1023];
}

__global__ void add_totals(float* out, const float* totals, int n) {
  int i = (blockIdx.x + 1) * 1024 + threadIdx.x;
  if (i < n) out[i] += totals[blockIdx.x];
}

static void scan(const float* in, float* out, float* totals, int n) {
  int blocks = (n + 1023) / 1024;
  scan_block<<<blocks, 512>>>(in, out, totals, n);
  if (blocks == 1) return;
  scan(totals, totals, totals + blocks, blocks);
  add_totals<<<blocks - 1, 1024>>>(out, totals, n);
}

void solve(const float* in, float* out, int n) {
  static float* totals;
  if (!totals) cudaMalloc(&totals, 32768 * sizeof(float));
  scan(in, out, totals, n);
}
