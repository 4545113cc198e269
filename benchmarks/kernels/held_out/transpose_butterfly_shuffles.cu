// Each warp holds a 32x32 tile in registers and turns it with five rounds of shuffles.
#include <cuda_runtime.h>

constexpr int kWidth = 4096, kWarps = 4;

__global__ void TransposeInWarps(const float* __restrict__ in, float* __restrict__ out, int height) {
  const int lane = threadIdx.x, x0 = (blockIdx.x * kWarps + threadIdx.y) * 32, y0 = blockIdx.y * 32;
  float v[32];
#pragma unroll
  for (int r = 0; r < 32; ++r) v[r] = in[(y0 + r) * kWidth + x0 + lane];
    // Each round exchanges one bit of the register's index with the same bit of the lane's.
#pragma unroll
  for (int round = 0; round < 5; ++round) {
    const int bit = 1 << round;
    const bool upper = lane & bit;
#pragma unroll
    for (int r = 0; r < 32; ++r) {
      if (r & bit) continue;
      const float got = __shfl_xor_sync(0xffffffffu, upper ? v[r] : v[r | bit], bit);
      v[r] = upper ? got : v[r];
      v[r | bit] = upper ? v[r | bit] : got;
    }
  }
#pragma unroll
  for (int r = 0; r < 32; ++r) out[(x0 + r) * height + y0 + lane] = v[r];
}

void solve(const float* in, float* out, int n) {
  const int height = n / kWidth;
  TransposeInWarps<<<dim3(kWidth / (32 * kWarps), height / 32), dim3(32, kWarps)>>>(in, out, height);
}
