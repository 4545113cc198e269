// CUB sums 256 spans, then scans each tile by tile with transposed loads and stores and a running prefix.
#include <cuda_runtime.h>
#include <cub/block/block_load.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>

using Reduce = cub::BlockReduce<float, 128>;
__device__ float totals[256];
struct Running {
  float sum;
  __device__ float operator()(float tile) {
    float before = sum;
    sum += tile;
    return before;
  }
};

__global__ void sums(const float* in, int span) {
  __shared__ Reduce::TempStorage temp;
  float s = 0;
  for (int i = threadIdx.x; i < span; i += 128) s += in[blockIdx.x * span + i];
  s = Reduce(temp).Sum(s);
  if (threadIdx.x == 0) totals[blockIdx.x] = s;
}

__global__ void scan(const float* in, float* out, int span) {
  using Load = cub::BlockLoad<float, 128, 4, cub::BLOCK_LOAD_TRANSPOSE>;
  using Scan = cub::BlockScan<float, 128>;
  using Store = cub::BlockStore<float, 128, 4, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ Load::TempStorage loading;
  __shared__ Scan::TempStorage scanning;
  __shared__ Store::TempStorage storing;
  Running prefix{0};
  for (int b = 0; b < blockIdx.x; ++b) prefix.sum += totals[b];
  for (int at = blockIdx.x * span; at < (blockIdx.x + 1) * span; at += 512) {
    float v[4];
    Load(loading).Load(in + at, v);
    Scan(scanning).InclusiveSum(v, v, prefix);
    Store(storing).Store(out + at, v);
    __syncthreads();
  }
}

void solve(const float* in, float* out, int n) {
  sums<<<256, 128>>>(in, n / 256);
  scan<<<256, 128>>>(in, out, n / 256);
}
