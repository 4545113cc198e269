// One block of 1024 threads does everything, with compensated sums and a volatile last warp.
#include <cuda_runtime.h>

__global__ void sum(const float* in, float* out, int n) {
  __shared__ volatile float part[1024];
  int t = threadIdx.x;
  float s = 0, lost = 0;
  for (int i = t; i < n; i += 1024) {
    float y = in[i] - lost, next = s + y;
    lost = (next - s) - y;
    s = next;
  }
  part[t] = s;
  __syncthreads();
  if (t >= 32) return;
  for (int k = 1; k < 32; ++k) part[t] = part[t] + part[t + 32 * k];
  for (int d = 16; d > 0; d /= 2) {
    __syncwarp();
    if (t < d) part[t] = part[t] + part[t + d];
  }
  if (t == 0) *out = part[0];
}

void solve(const float* in, float* out, int n) { sum<<<1, 1024>>>(in, out, n); }
