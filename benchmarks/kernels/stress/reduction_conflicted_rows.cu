// Blocks stage 64 rows of 64 values without padding, and each thread adds up one row of the shared tile.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__global__ void sum(const float* in, float* out, int side) {
  extern __shared__ float tile[];
  int t = threadIdx.x;
  for (int r = 0; r < side; ++r) tile[r * side + t] = in[(blockIdx.x * side + r) * side + t];
  __syncthreads();
  float s = 0;
  for (int c = 0; c < side; ++c) s += tile[t * side + c];
  s = warpSum(s);
  if (t % 32 == 0) atomicAdd(out, s);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  sum<<<n / 4096, 64, 4096 * sizeof(float)>>>(in, out, 64);
}
