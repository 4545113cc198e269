// A square image is copied and its mirrored pairs are swapped in place, while other shapes are gathered.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void swapPairs(float* data) {
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  if (x <= y) return;
  float upper = data[y * W + x];
  data[y * W + x] = data[x * W + y];
  data[x * W + y] = upper;
}

__global__ void gather(const float* in, float* out, int h) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = in[i % h * W + i / h];
}

void solve(const float* in, float* out, int n) {
  if (n / W != W) {
    gather<<<n / 256, 256>>>(in, out, n / W);
    return;
  }
  cudaMemcpy(out, in, n * sizeof(float), cudaMemcpyDeviceToDevice);
  swapPairs<<<dim3(W / 16, W / 16), dim3(16, 16)>>>(out);
}
