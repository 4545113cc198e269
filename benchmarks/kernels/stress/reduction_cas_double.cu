// A few large blocks sum in double, and each adds its total with a hand-written compare-and-swap loop.
#include <cuda_runtime.h>

template <class V>
__device__ V warpSum(V v) {
  for (int d = 16; d > 0; d /= 2) v += __shfl_xor_sync(~0u, v, d);
  return v;
}

__device__ unsigned long long bits;
__global__ void sum(const float* in, int n) {
  __shared__ double warps[32];
  double s = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) s += in[i];
  s = warpSum(s);
  if (threadIdx.x % 32 == 0) warps[threadIdx.x / 32] = s;
  __syncthreads();
  if (threadIdx.x >= 32) return;
  s = warpSum(warps[threadIdx.x]);
  if (threadIdx.x > 0) return;
  unsigned long long seen = bits, expected;
  do {
    expected = seen;
    seen = atomicCAS(&bits, expected, __double_as_longlong(__longlong_as_double(expected) + s));
  } while (seen != expected);
}

__global__ void finish(float* out) { *out = (float)__longlong_as_double(atomicExch(&bits, 0ull)); }

void solve(const float* in, float* out, int n) {
  sum<<<120, 1024>>>(in, n);
  finish<<<1, 1>>>(out);
}
