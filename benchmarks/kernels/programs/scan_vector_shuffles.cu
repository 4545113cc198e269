// Threads scan a float4 each, two levels of shuffles join them, and a last pass adds the block offsets.
#include <cuda_runtime.h>

__device__ __forceinline__ float warp_inclusive(float x) {
#pragma unroll
  for (int delta = 1; delta < 32; delta <<= 1) {
    const float below = __shfl_up_sync(0xffffffffu, x, delta);
    if ((threadIdx.x & 31) >= delta) x += below;
  }
  return x;
}

__global__ void __launch_bounds__(1024) scan_tiles(const float4* in, float4* out, float* totals, int quads) {
  __shared__ float warp_totals[32];
  const int i = blockIdx.x * 1024 + threadIdx.x, lane = threadIdx.x & 31, warp = threadIdx.x >> 5;
  float4 v = i < quads ? in[i] : make_float4(0, 0, 0, 0);
  v.y += v.x;
  v.z += v.y;
  v.w += v.z;
  const float through = warp_inclusive(v.w);
  float before = __shfl_up_sync(0xffffffffu, through, 1);
  if (lane == 0) before = 0;
  if (lane == 31) warp_totals[warp] = through;
  __syncthreads();
  if (warp == 0) warp_totals[lane] = warp_inclusive(warp_totals[lane]);
  __syncthreads();
  if (warp > 0) before += warp_totals[warp - 1];
  if (i < quads) out[i] = make_float4(v.x + before, v.y + before, v.z + before, v.w + before);
  if (totals && threadIdx.x == 0) totals[blockIdx.x] = warp_totals[31];
}

__global__ void add_offsets(float4* out, const float* __restrict__ totals) {
  if (blockIdx.x == 0) return;
  const float offset = totals[blockIdx.x - 1];
  const int i = blockIdx.x * 1024 + threadIdx.x;
  const float4 v = out[i];
  out[i] = make_float4(v.x + offset, v.y + offset, v.z + offset, v.w + offset);
}

void solve(const float* in, float* out, int n) {
  static float* totals = nullptr;
  if (!totals) cudaMalloc(&totals, 4096 * sizeof(float));
  const int tiles = n / 4096;
  scan_tiles<<<tiles, 1024>>>((const float4*)in, (float4*)out, totals, n / 4);
  scan_tiles<<<1, 1024>>>((const float4*)totals, (float4*)totals, nullptr, tiles / 4);
  add_offsets<<<tiles, 1024>>>((float4*)out, totals);
}
