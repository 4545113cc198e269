// A weighted histogram with unit weights uses float atomics in shared and global memory, then converts.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__device__ float weights[BINS];
__global__ void count(const float2* in, int pairs, float weight) {
  __shared__ float sums[BINS];
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) sums[b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < pairs; i += gridDim.x * blockDim.x) {
    float2 v = in[i];
    atomicAdd(&sums[binOf(v.x)], weight);
    atomicAdd(&sums[binOf(v.y)], weight);
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&weights[b], sums[b]);
}

__global__ void convert(unsigned* out) {
  out[threadIdx.x] = (unsigned)weights[threadIdx.x];
  weights[threadIdx.x] = 0;
}

void solve(const float* in, unsigned* out, int n) {
  count<<<2000, 96>>>((const float2*)in, n / 2, 1.0f);
  convert<<<1, BINS>>>(out);
}
