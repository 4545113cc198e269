// Values are quantised to bytes, and one launch for each bin counts its matches with SIMD byte compares.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__device__ __align__(16) unsigned char codes[1 << 24];
__global__ void quantise(const float* in) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  codes[i] = binOf(in[i]);
}

__global__ void matches(unsigned* out, int bin, int vectors) {
  unsigned pattern = bin * 0x01010101u, bits = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < vectors; i += gridDim.x * blockDim.x) {
    uint4 v = ((const uint4*)codes)[i];
    bits += __popc(__vcmpeq4(v.x, pattern)) + __popc(__vcmpeq4(v.y, pattern));
    bits += __popc(__vcmpeq4(v.z, pattern)) + __popc(__vcmpeq4(v.w, pattern));
  }
  bits = __reduce_add_sync(~0u, bits);
  if (threadIdx.x % 32 == 0) atomicAdd(&out[bin], bits / 8);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  quantise<<<n / 256, 256>>>(in);
  for (int b = 0; b < BINS; ++b) matches<<<264, 256>>>(out, b, n / 16);
}
