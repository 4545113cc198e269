// Values become fixed-point integers, warps add them with redux, and leaders use a 64-bit global atomic.
#include <cuda_runtime.h>

__device__ unsigned long long total;
__global__ void add(const float* in, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = __reduce_add_sync(~0u, i < n ? __float2int_rn(in[i] * 33554432.0f) : 0);
  if (threadIdx.x % 32 == 0) atomicAdd(&total, (unsigned long long)(long long)sum);
}

__global__ void finish(float* out) {
  *out = (float)((long long)total / 33554432.0);
  total = 0;
}

void solve(const float* in, float* out, int n) {
  add<<<(n + 511) / 512, 512>>>(in, n);
  finish<<<1, 1>>>(out);
}
