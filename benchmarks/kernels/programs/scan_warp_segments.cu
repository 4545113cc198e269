// Reduce, then scan: each warp sums a segment, then walks it again with shuffles and a running carry.
#include <cuda_runtime.h>

constexpr int SEGMENT = 4096;

__device__ float warp_scan(float v) {
  for (int d = 1; d < 32; d *= 2) {
    float u = __shfl_up_sync(0xffffffff, v, d);
    if (threadIdx.x >= d) v += u;
  }
  return v;
}

__global__ void segment_sums(const float* in, float* sums, int n) {
  int w = blockIdx.x * 4 + threadIdx.y, end = min(n, (w + 1) * SEGMENT);
  float sum = 0;
  for (int i = w * SEGMENT + threadIdx.x; i < end; i += 32) sum += in[i];
  sum = warp_scan(sum);
  if (threadIdx.x == 31) sums[w] = sum;
}

__global__ void segment_scans(const float* in, const float* sums, float* out, int n) {
  int w = blockIdx.x * 4 + threadIdx.y, end = min(n, (w + 1) * SEGMENT);
  float carry = 0;
  for (int i = threadIdx.x; i < w; i += 32) carry += sums[i];
  carry = __shfl_sync(0xffffffff, warp_scan(carry), 31);
  for (int i = w * SEGMENT + threadIdx.x; i < end; i += 32) {
    float v = carry + warp_scan(in[i]);
    out[i] = v;
    carry = __shfl_sync(0xffffffff, v, 31);
  }
}

void solve(const float* in, float* out, int n) {
  static float* sums;
  if (!sums) cudaMalloc(&sums, 4096 * sizeof(float));
  int blocks = (n + 4 * SEGMENT - 1) / (4 * SEGMENT);
  segment_sums<<<blocks, dim3(32, 4)>>>(in, sums, n);
  segment_scans<<<blocks, dim3(32, 4)>>>(in, sums, out, n);
}
