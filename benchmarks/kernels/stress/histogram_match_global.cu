// Lanes with equal bins are matched, and each leader adds straight to the few global counters.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out) {
  int bin = binOf(in[blockIdx.x * blockDim.x + threadIdx.x]);
  unsigned peers = __match_any_sync(~0u, bin);
  if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&out[bin], __popc(peers));
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<n / 128, 128>>>(in, out);
}
