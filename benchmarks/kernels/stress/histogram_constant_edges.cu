// A divergent binary search over bin edges in constant memory finds each value's shared counter.
#include <cuda_runtime.h>

__constant__ float edges[BINS];
__global__ void count(const float* in, unsigned* out, int n) {
  __shared__ unsigned counts[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) counts[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    float v = in[i] + 1;
    int low = 0, high = BINS;
    while (high - low > 1) {
      int middle = (low + high) / 2;
      if (v >= edges[middle])
        low = middle;
      else
        high = middle;
    }
    atomicAdd(&counts[low], 1);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&out[b], counts[b]);
}

void solve(const float* in, unsigned* out, int n) {
  float host[BINS];
  for (int b = 0; b < BINS; ++b) host[b] = 2.0f * b / BINS;
  cudaMemcpyToSymbol(edges, host, sizeof host);
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<1024, 256>>>(in, out, n);
}
