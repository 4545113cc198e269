// A grid-stride loop, then shuffles and one atomic per warp.
#include <cuda_runtime.h>

constexpr int BLOCKS = 512;

constexpr int THREADS = 256;

__global__ void sum(const float* in, float* out, int n) {
  float s = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    s += in[i];
  }
  for (int d = 16; d > 0; d /= 2) {
    s += __shfl_down_sync(~0u, s, d);
  }
  if (threadIdx.x % 32 == 0) atomicAdd(out, s);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  sum<<<BLOCKS, THREADS>>>(in, out, n);
}
