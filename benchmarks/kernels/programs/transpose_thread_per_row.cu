// A first attempt: each thread copies one whole row of the input to a column of the output.
#include <cuda_runtime.h>

__global__ void transposeRows(const float* input, float* output, int height, int width) {
  int row = blockIdx.x * blockDim.x + threadIdx.x;
  if (row < height) {
    for (int col = 0; col < width; col++) {
      output[col * height + row] = input[row * width + col];
    }
  }
}

void solve(const float* in, float* out, int n) {
  int height = n / 4096;
  transposeRows<<<(height + 127) / 128, 128>>>(in, out, height, 4096);
}
