// Each block adds pairs on loading, folds them in shared memory and adds its sum atomically.
#include <cuda_runtime.h>

__global__ void sum(const float* in, float* out) {
  __shared__ float s[128];
  int t = threadIdx.x;
  int i = blockIdx.x * 256 + t;
  s[t] = in[i] + in[i + 128];
  __syncthreads();
  for (int d = 64; d > 0; d /= 2) {
    if (t < d) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) atomicAdd(out, s[0]);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  sum<<<n / 256, 128>>>(in, out);
}
