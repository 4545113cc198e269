// Resident warps draw pieces of 256 values from a global counter until none are left.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ int cursor;
__global__ void sum(const float4* in, float* out, int pieces) {
  int lane = threadIdx.x % 32;
  float s = 0;
  while (true) {
    int piece = 0;
    if (lane == 0) piece = atomicAdd(&cursor, 1);
    piece = __shfl_sync(~0u, piece, 0);
    if (piece >= pieces) break;
    float4 a = in[piece * 64 + lane], b = in[piece * 64 + 32 + lane];
    s += (a.x + a.y + a.z + a.w) + (b.x + b.y + b.z + b.w);
  }
  s = warpSum(s);
  if (lane == 0) atomicAdd(out, s);
}

__global__ void reset(float* out) {
  cursor = 0;
  *out = 0;
}

void solve(const float* in, float* out, int n) {
  reset<<<1, 1>>>(out);
  sum<<<264, 256>>>((const float4*)in, out, n / 256);
}
