// Each warp sorts its bin numbers with a bitonic network, and run heads add to 64-bit shared counters.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out, int n) {
  __shared__ unsigned long long counts[BINS];
  int lane = threadIdx.x % 32;
  if (threadIdx.x < BINS) counts[threadIdx.x] = 0;
  __syncthreads();
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int key = binOf(in[i]);
    for (int size = 2; size <= 32; size *= 2)
      for (int d = size / 2; d > 0; d /= 2) {
        int other = __shfl_xor_sync(~0u, key, d);
        key = ((lane & size) == 0) == ((lane & d) == 0) ? min(key, other) : max(key, other);
      }
    int before = __shfl_up_sync(~0u, key, 1);
    bool head = lane == 0 || before != key;
    unsigned later = __ballot_sync(~0u, head) >> lane >> 1;
    if (head) atomicAdd(&counts[key], (unsigned long long)(later ? __ffs(later) : 32 - lane));
  }
  __syncthreads();
  if (threadIdx.x < BINS) atomicAdd(&out[threadIdx.x], (unsigned)counts[threadIdx.x]);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<2048, 256>>>(in, out, n);
}
