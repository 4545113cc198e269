// Each warp turns 512 values into one with vector loads and shuffles, and launches repeat until one is left.
#include <cuda_runtime.h>

#include <utility>

constexpr int kPerWarp = 512, kWarpsPerBlock = 4;

__global__ void ReduceLevel(const float* __restrict__ in, float* __restrict__ out, int n) {
  const int warp = blockIdx.x * kWarpsPerBlock + threadIdx.y, lane = threadIdx.x, base = warp * kPerWarp;
  if (base >= n) return;
  float sum = 0.f;
  if (base + kPerWarp <= n) {
#pragma unroll
    for (int i = 0; i < kPerWarp / 128; ++i) {
      const float4 v = reinterpret_cast<const float4*>(in + base)[i * 32 + lane];
      sum += (v.x + v.y) + (v.z + v.w);
    }
  } else {
    for (int i = base + lane; i < n; i += 32) sum += in[i];
  }
#pragma unroll
  for (int offset = 16; offset > 0; offset >>= 1) sum += __shfl_down_sync(0xffffffffu, sum, offset);
  if (lane == 0) out[warp] = sum;
}

void solve(const float* in, float* out, int n) {
  static float *front = nullptr, *back = nullptr;
  if (!front) {
    cudaMalloc(&front, 65536 * sizeof(float));
    cudaMalloc(&back, 65536 * sizeof(float));
  }
  do {
    const int warps = (n + kPerWarp - 1) / kPerWarp;
    ReduceLevel<<<(warps + kWarpsPerBlock - 1) / kWarpsPerBlock, dim3(32, kWarpsPerBlock)>>>(
        in, warps == 1 ? out : front, n);
    in = front;
    std::swap(front, back);
    n = warps;
  } while (n > 1);
}
