// Tiles arrive by asynchronous copies, one thread scans each, and the last block scans the totals.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cuda_runtime.h>

template <class V>
__device__ V warpScan(V v) {
  for (int d = 1; d < 32; d *= 2) {
    V below = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += below;
  }
  return v;
}

namespace cg = cooperative_groups;
__device__ volatile float totals[16384];
__device__ unsigned finished;
__global__ void tiles(const float* in, float* out) {
  __shared__ __align__(16) float tile[1024];
  __shared__ bool last;
  auto block = cg::this_thread_block();
  cg::memcpy_async(block, tile, in + blockIdx.x * 1024, sizeof tile);
  cg::wait(block);
  if (threadIdx.x == 0) {
    for (int k = 1; k < 1024; ++k) tile[k] += tile[k - 1];
    totals[blockIdx.x] = tile[1023];
    __threadfence();
    last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  block.sync();
  for (int k = threadIdx.x; k < 1024; k += 64) out[blockIdx.x * 1024 + k] = tile[k];
  if (!last || threadIdx.x >= 32) return;
  float carry = 0;
  for (int b = threadIdx.x; b < gridDim.x; b += 32) {
    float v = warpScan((float)totals[b]) + carry;
    totals[b] = v;
    carry = __shfl_sync(~0u, v, 31);
  }
}

__global__ void lift(float* out) { out[(blockIdx.x + 1) * 1024 + threadIdx.x] += totals[blockIdx.x]; }

void solve(const float* in, float* out, int n) {
  tiles<<<n / 1024, 64>>>(in, out);
  lift<<<n / 1024 - 1, 1024>>>(out);
}
