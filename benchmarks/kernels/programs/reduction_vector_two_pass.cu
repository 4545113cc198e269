// A grid-stride loop over float4 values with shuffles, run a second time on the block sums.
#include <cuda_runtime.h>

__device__ float warp_sum(float v) {
  for (int d = 16; d; d /= 2) v += __shfl_xor_sync(0xffffffff, v, d);
  return v;
}

__global__ void sum4(const float4* in, float* out, int count) {
  __shared__ float warps[16];
  int t = threadIdx.x;
  float sum = 0;
  for (int i = blockIdx.x * 512 + t; i < count; i += gridDim.x * 512) {
    float4 v = in[i];
    sum += v.x + v.y + v.z + v.w;
  }
  sum = warp_sum(sum);
  if (t % 32 == 0) warps[t / 32] = sum;
  __syncthreads();
  if (t < 32) {
    sum = warp_sum(t < 16 ? warps[t] : 0);
    if (t == 0) out[blockIdx.x] = sum;
  }
}

void solve(const float* in, float* out, int n) {
  static float* sums;
  if (!sums) cudaMalloc(&sums, 512 * sizeof(float));
  sum4<<<512, 512>>>((const float4*)in, sums, n / 4);
  sum4<<<1, 512>>>((const float4*)sums, out, 128);
}
