// An up-sweep and a down-sweep work in place in global memory, with one launch for each level of the tree.
#include <cuda_runtime.h>

__global__ void upSweep(float* data, int stride, int count) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= count) return;
  int i = (k + 1) * 2 * stride - 1;
  data[i] += data[i - stride];
}

__global__ void downSweep(float* data, int stride, int count) {
  int k = blockIdx.x * blockDim.x + threadIdx.x;
  if (k >= count) return;
  int i = (k + 1) * 2 * stride - 1;
  data[i + stride] += data[i];
}

// n must be a power of two.
void solve(const float* in, float* out, int n) {
  const int blockSize = 128;
  cudaMemcpy(out, in, n * sizeof(float), cudaMemcpyDeviceToDevice);
  for (int stride = 1; stride < n; stride *= 2) {
    int count = n / (2 * stride);
    upSweep<<<(count + blockSize - 1) / blockSize, blockSize>>>(out, stride, count);
  }
  for (int stride = n / 4; stride >= 1; stride /= 2) {
    int count = n / (2 * stride) - 1;
    downSweep<<<(count + blockSize - 1) / blockSize, blockSize>>>(out, stride, count);
  }
}
