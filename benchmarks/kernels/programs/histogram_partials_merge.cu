// Blocks write partial histograms from vector loads, and a second kernel adds them.
#include <cuda_runtime.h>

__global__ void count(const float4* in, unsigned* parts, int n) {
  __shared__ __align__(16) unsigned h[BINS];
  for (int b = threadIdx.x; b < BINS; b += 512) h[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 512 + threadIdx.x; i < n; i += gridDim.x * 512) {
    float4 q = in[i];
    float v[4] = {q.x, q.y, q.z, q.w};
    for (int j = 0; j < 4; j++) atomicAdd(&h[min(int((v[j] + 1) * (BINS / 2)), BINS - 1)], 1u);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += 512) parts[blockIdx.x * BINS + b] = h[b];
}

__global__ void merge(const unsigned* parts, unsigned* out) {
  int b = blockIdx.x * 64 + threadIdx.x;
  if (b >= BINS) return;
  unsigned s = 0;
  for (int p = 0; p < 256; p++) s += parts[p * BINS + b];
  out[b] = s;
}

void solve(const float* in, unsigned* out, int n) {
  static unsigned* parts;
  if (!parts) cudaMalloc(&parts, 256 * BINS * sizeof(unsigned));
  count<<<256, 512>>>((const float4*)in, parts, n / 4);
  merge<<<(BINS + 63) / 64, 64>>>(parts, out);
}
