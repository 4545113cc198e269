// CUB loads 12 blocked values a thread by a warp transpose, then adds a raking block sum.
#include <cuda_runtime.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>

__global__ void sum(const float* in, float* out, int n) {
  using Load = cub::BlockLoad<float, 128, 12, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Reduce = cub::BlockReduce<float, 128, cub::BLOCK_REDUCE_RAKING>;
  __shared__ Load::TempStorage loading;
  __shared__ Reduce::TempStorage reducing;
  float v[12];
  int base = blockIdx.x * 1536;
  Load(loading).Load(in + base, v, n - base, 0.0f);
  float total = Reduce(reducing).Sum(v);
  if (threadIdx.x == 0) atomicAdd(out, total);
}

void solve(const float* in, float* out, int n) {
  cudaMemsetAsync(out, 0, sizeof(float));
  sum<<<(n + 1535) / 1536, 128>>>(in, out, n);
}
