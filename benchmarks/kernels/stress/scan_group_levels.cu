// One-warp blocks scan 32 values with cooperative groups, through five recursive levels.
#include <cooperative_groups.h>
#include <cooperative_groups/scan.h>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;
__global__ void scan(const float* in, float* out, float* totals, int n) {
  auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  int i = blockIdx.x * 32 + threadIdx.x;
  float v = cg::inclusive_scan(warp, i < n ? in[i] : 0.0f);
  if (i < n) out[i] = v;
  if (threadIdx.x == 31) totals[blockIdx.x] = v;
}

__global__ void lift(float* out, const float* totals, int n) {
  int i = blockIdx.x * 32 + threadIdx.x + 32;
  if (i < n) out[i] += totals[blockIdx.x];
}

static void level(const float* in, float* out, float* work, int n) {
  int blocks = (n + 31) / 32;
  scan<<<blocks, 32>>>(in, out, work, n);
  if (blocks == 1) return;
  level(work, work, work + blocks, blocks);
  lift<<<blocks - 1, 32>>>(out, work, n);
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, sizeof(float) << 20);
  level(in, out, work, n);
}
