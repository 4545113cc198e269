// Lanes with the same bin find each other with a match, and one adds their count to shared memory.
#include <cuda_runtime.h>

constexpr int ROUNDS = 16, THREADS = 512;

__global__ void aggregated(const float* __restrict__ in, unsigned* out) {
  __shared__ unsigned counts[BINS];
  for (int b = threadIdx.x; b < BINS; b += THREADS) counts[b] = 0;
  __syncthreads();
  const int lane = threadIdx.x & 31;
  in += blockIdx.x * ROUNDS * THREADS + threadIdx.x;
  for (int round = 0; round < ROUNDS; round++) {
    const int bin = min((int)((in[round * THREADS] + 1.0f) * (BINS / 2)), BINS - 1);
    const unsigned peers = __match_any_sync(0xffffffff, bin);
    if (lane == __ffs(peers) - 1) atomicAdd(&counts[bin], __popc(peers));
  }
  __syncthreads();
  for (int b = threadIdx.x; b < BINS; b += THREADS) atomicAdd(&out[b], counts[b]);
}

void solve(const float* in, unsigned* out, int n) {
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  aggregated<<<n / (ROUNDS * THREADS), THREADS>>>(in, out);
}
