// Each warp has its own histogram in shared memory and reads two values at a time.
#include <cuda_runtime.h>

__global__ void count(const float2* in, unsigned* out, int pairs) {
  __shared__ unsigned local[8][BINS];
  int t = threadIdx.x, warp = t / 32;
  for (int b = t % 32; b < BINS; b += 32) local[warp][b] = 0;
  __syncthreads();
  for (int i = blockIdx.x * 256 + t; i < pairs; i += gridDim.x * 256) {
    float2 v = in[i];
    atomicAdd(&local[warp][min(int((v.x + 1) * (BINS / 2)), BINS - 1)], 1u);
    atomicAdd(&local[warp][min(int((v.y + 1) * (BINS / 2)), BINS - 1)], 1u);
  }
  __syncthreads();
  for (int b = t; b < BINS; b += 256) {
    unsigned sum = 0;
    for (int w = 0; w < 8; w++) sum += local[w][b];
    atomicAdd(&out[b], sum);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<480, 256>>>((const float2*)in, out, n / 2);
}
