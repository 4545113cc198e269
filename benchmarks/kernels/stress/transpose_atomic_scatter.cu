// The output is cleared, and each value is added to its transposed place with a float atomic.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void scatter(const float* in, float* out, int h) {
  int x = blockIdx.x * 8 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  atomicAdd(&out[x * h + y], in[y * W + x]);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, n * sizeof(float));
  scatter<<<dim3(W / 8, n / W / 16), dim3(8, 16)>>>(in, out, n / W);
}
