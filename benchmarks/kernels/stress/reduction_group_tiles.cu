// Cooperative tiles of eight lanes reduce float2 loads, and their leaders add to one shared float.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;
__global__ void sum(const float2* in, float* out) {
  __shared__ float total;
  auto block = cg::this_thread_block();
  auto tile = cg::tiled_partition<8>(block);
  if (block.thread_rank() == 0) total = 0;
  block.sync();
  float2 v = in[blockIdx.x * blockDim.x + threadIdx.x];
  float s = cg::reduce(tile, v.x + v.y, cg::plus<float>());
  if (tile.thread_rank() == 0) atomicAdd(&total, s);
  block.sync();
  if (block.thread_rank() == 0) atomicAdd(out, total);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  sum<<<n / 512, 256>>>((const float2*)in, out);
}
