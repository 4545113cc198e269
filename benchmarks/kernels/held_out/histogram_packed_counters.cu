// Two 16-bit counters share each word of shared memory, and a block takes too few values to overflow them.
#include <cuda_runtime.h>

constexpr int kThreads = 256, kValuesPerBlock = 32768;

__device__ __forceinline__ void Count(unsigned* words, float value) {
  const int bin = min(__float2int_rz((value + 1.f) * (BINS / 2)), BINS - 1);
  atomicAdd(words + (bin >> 1), 1u << (bin & 1) * 16);
}

__global__ void PackedHistogram(const float4* __restrict__ in, unsigned* __restrict__ out) {
  __shared__ unsigned words[BINS / 2];
  for (int w = threadIdx.x; w < BINS / 2; w += kThreads) words[w] = 0;
  __syncthreads();
  in += blockIdx.x * (kValuesPerBlock / 4);
#pragma unroll 2
  for (int i = threadIdx.x; i < kValuesPerBlock / 4; i += kThreads) {
    const float4 v = in[i];
    Count(words, v.x);
    Count(words, v.y);
    Count(words, v.z);
    Count(words, v.w);
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < BINS; bin += kThreads) {
    const unsigned count = words[bin >> 1] >> (bin & 1) * 16 & 0xffff;
    if (count) atomicAdd(out + bin, count);
  }
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemsetAsync(out, 0, BINS * sizeof(unsigned));
  PackedHistogram<<<n / kValuesPerBlock, kThreads>>>(reinterpret_cast<const float4*>(in), out);
}
