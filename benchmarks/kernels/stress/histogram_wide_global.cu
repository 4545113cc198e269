// Vector loads feed 64-bit global atomics on a large table, which a second kernel narrows.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__device__ unsigned long long table[BINS];
__global__ void count(const float4* in) {
  float4 v = in[blockIdx.x * blockDim.x + threadIdx.x];
  atomicAdd(&table[binOf(v.x)], 1ull);
  atomicAdd(&table[binOf(v.y)], 1ull);
  atomicAdd(&table[binOf(v.z)], 1ull);
  atomicAdd(&table[binOf(v.w)], 1ull);
}

__global__ void narrow(unsigned* out) {
  int b = blockIdx.x * blockDim.x + threadIdx.x;
  if (b >= BINS) return;
  out[b] = (unsigned)table[b];
  table[b] = 0;
}

void solve(const float* in, unsigned* out, int n) {
  count<<<n / 4096, 1024>>>((const float4*)in);
  narrow<<<(BINS + 255) / 256, 256>>>(out);
}
