// Positive and negative values take different branches, where coalesced groups reduce them separately.
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;
__device__ double gains[64], losses[64];
__global__ void sum(const float* in) {
  float v = in[blockIdx.x * blockDim.x + threadIdx.x];
  if (v >= 0) {
    auto group = cg::coalesced_threads();
    float s = cg::reduce(group, v, cg::plus<float>());
    if (group.thread_rank() == 0) atomicAdd(&gains[blockIdx.x % 64], (double)s);
  } else {
    auto group = cg::coalesced_threads();
    float s = cg::reduce(group, -v, cg::plus<float>());
    if (group.thread_rank() == 0) atomicAdd(&losses[blockIdx.x % 64], (double)s);
  }
}

__global__ void finish(float* out) {
  double s = 0;
  for (int k = 0; k < 64; ++k) {
    s += gains[k] - losses[k];
    gains[k] = losses[k] = 0;
  }
  *out = (float)s;
}

void solve(const float* in, float* out, int n) {
  sum<<<n / 256, 256>>>(in);
  finish<<<1, 1>>>(out);
}
