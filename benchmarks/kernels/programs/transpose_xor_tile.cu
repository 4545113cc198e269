// A shared tile whose columns are permuted by exclusive or, in place of padding.
#include <cuda_runtime.h>

__global__ void flip(const float* in, float* out, int rows) {
  __shared__ float tile[32][32];
  int x = threadIdx.x;
  int r = blockIdx.y * 32;
  int c = blockIdx.x * 32;
  for (int y = threadIdx.y; y < 32; y += 4) {
    tile[y][x ^ y] = in[(r + y) * 4096 + c + x];
  }
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 4) {
    out[(c + y) * rows + r + x] = tile[x][x ^ y];
  }
}

void solve(const float* in, float* out, int n) {
  int rows = n / 4096;
  flip<<<dim3(128, rows / 32), dim3(32, 4)>>>(in, out, rows);
}
