// Blocks scan by doubling in shared memory, and their totals are scanned recursively.
#include <cuda_runtime.h>

__global__ void scan(const float* in, float* out, float* totals, int n) {
  __shared__ float s[2][512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t, u = 0;
  s[0][t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int d = 1; d < 512; d *= 2) {
    s[u ^ 1][t] = s[u][t] + (t >= d ? s[u][t - d] : 0);
    u ^= 1;
    __syncthreads();
  }
  if (i < n) out[i] = s[u][t];
  if (t == 511) totals[blockIdx.x] = s[u][t];
}

__global__ void add(float* out, const float* totals, int n) {
  int i = (blockIdx.x + 1) * 512 + threadIdx.x;
  if (i < n) out[i] += totals[blockIdx.x];
}

static void level(const float* in, float* out, float* work, int n) {
  int blocks = (n + 511) / 512;
  scan<<<blocks, 512>>>(in, out, work, n);
  if (blocks == 1) return;
  level(work, work, work + blocks, blocks);
  add<<<blocks - 1, 512>>>(out, work, n);
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, 65536 * sizeof(float));
  level(in, out, work, n);
}
