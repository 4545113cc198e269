// Persistent blocks prefetch their next padded tile with 4-byte asynchronous copies while storing the last.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

constexpr int W = 4096;

__device__ void fetch(float (*tile)[33], const float* in, int id) {
  for (int r = threadIdx.y; r < 32; r += 4)
    __pipeline_memcpy_async(&tile[r][threadIdx.x], in + (id / 128 * 32 + r) * W + id % 128 * 32 + threadIdx.x,
                            4);
}

__global__ void turn(const float* in, float* out, int h, int count) {
  __shared__ float tiles[2][32][33];
  if (blockIdx.x < count) fetch(tiles[0], in, blockIdx.x);
  __pipeline_commit();
  for (int id = blockIdx.x, now = 0; id < count; id += gridDim.x, now ^= 1) {
    if (id + gridDim.x < count) fetch(tiles[now ^ 1], in, id + gridDim.x);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int c = threadIdx.y; c < 32; c += 4)
      out[(id % 128 * 32 + c) * h + id / 128 * 32 + threadIdx.x] = tiles[now][threadIdx.x][c];
    __syncthreads();
  }
}

void solve(const float* in, float* out, int n) { turn<<<528, dim3(32, 4)>>>(in, out, n / W, n / 1024); }
