// Chunks are scattered into columns, so that one thread per chunk scans with coalesced accesses.
#include <cuda_runtime.h>

template <class V>
__device__ V warpScan(V v) {
  for (int d = 1; d < 32; d *= 2) {
    V below = __shfl_up_sync(~0u, v, d);
    if (threadIdx.x % 32 >= d) v += below;
  }
  return v;
}

constexpr int CHUNKS = 16384;
__device__ float columns[1 << 24], totals[CHUNKS];
__global__ void interleave(const float* in, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  columns[i % length * CHUNKS + i / length] = in[i];
}

__global__ void down(int length) {
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  float s = 0;
  for (int r = 0; r < length; ++r) columns[r * CHUNKS + c] = s += columns[r * CHUNKS + c];
  totals[c] = s;
}

__global__ void across() {
  float carry = 0;
  for (int c = threadIdx.x; c < CHUNKS; c += 32) {
    float v = warpScan(totals[c]) + carry;
    totals[c] = v;
    carry = __shfl_sync(~0u, v, 31);
  }
}

__global__ void restore(float* out, int length) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, c = i / length;
  out[i] = columns[i % length * CHUNKS + c] + (c ? totals[c - 1] : 0);
}

void solve(const float* in, float* out, int n) {
  interleave<<<n / 256, 256>>>(in, n / CHUNKS);
  down<<<CHUNKS / 64, 64>>>(n / CHUNKS);
  across<<<1, 32>>>();
  restore<<<n / 256, 256>>>(out, n / CHUNKS);
}
