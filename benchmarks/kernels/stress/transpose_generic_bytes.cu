// A type-blind transpose moves its elements one byte per thread through a shared tile.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void turn(const unsigned char* in, unsigned char* out, int h, int size) {
  extern __shared__ unsigned char tile[];
  int line = 16 * size, x0 = blockIdx.x * 16, y0 = blockIdx.y * 16;
  for (int k = threadIdx.x; k < 16 * line; k += blockDim.x)
    tile[k] = in[((y0 + k / line) * W + x0) * size + k % line];
  __syncthreads();
  for (int k = threadIdx.x; k < 16 * line; k += blockDim.x) {
    int x = k / line, y = k % line / size, part = k % size;
    out[((x0 + x) * h + y0 + y) * size + part] = tile[y * line + x * size + part];
  }
}

void solve(const float* in, float* out, int n) {
  turn<<<dim3(W / 16, n / W / 16), 256, 1024>>>((const unsigned char*)in, (unsigned char*)out, n / W, 4);
}
