// Each thread sums 64 consecutive values, then a shared tree and one atomic per block finish the sum.
#include <cuda_runtime.h>

__global__ void chunks(const float* in, float* out, int n) {
  __shared__ float s[128];
  int t = threadIdx.x, begin = (blockIdx.x * 128 + t) * 64;
  float sum = 0;
  for (int i = begin; i < min(begin + 64, n); i++) sum += in[i];
  s[t] = sum;
  __syncthreads();
  for (int d = 64; d > 0; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, s[0]);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  chunks<<<(n + 8191) / 8192, 128>>>(in, out, n);
}
