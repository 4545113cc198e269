// One ballot per bit of the bin number lets lane b count bin b in a register.
#include <cuda_runtime.h>

__device__ int binOf(float v) { return min((int)((v + 1) * (BINS / 2)), BINS - 1); }

__global__ void count(const float* in, unsigned* out, int n) {
  int lane = threadIdx.x % 32;
  unsigned mine = 0;
  for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x) {
    int bin = binOf(in[i]);
    unsigned same = ~0u;
    for (int bit = 1; bit < BINS; bit *= 2) {
      unsigned set = __ballot_sync(~0u, bin & bit);
      same &= lane & bit ? set : ~set;
    }
    mine += __popc(same);
  }
  if (lane < BINS) atomicAdd(&out[lane], mine);
}

void solve(const float* in, unsigned* out, int n) {
  static_assert(BINS <= 32);
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  count<<<1056, 128>>>(in, out, n);
}
