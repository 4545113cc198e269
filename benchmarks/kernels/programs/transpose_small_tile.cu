// An unpadded 16x16 shared tile, with one value per thread.
#include <cuda_runtime.h>

constexpr int TILE = 16;

__global__ void flip(const float* in, float* out, int rows, int cols) {
  __shared__ float tile[TILE][TILE];
  int x = blockIdx.x * TILE + threadIdx.x;
  int y = blockIdx.y * TILE + threadIdx.y;
  if (x < cols && y < rows) tile[threadIdx.y][threadIdx.x] = in[y * cols + x];
  __syncthreads();
  x = blockIdx.y * TILE + threadIdx.x;
  y = blockIdx.x * TILE + threadIdx.y;
  if (x < rows && y < cols) out[y * rows + x] = tile[threadIdx.x][threadIdx.y];
}

void solve(const float* in, float* out, int n) {
  int rows = n / 4096;
  flip<<<dim3(4096 / TILE, rows / TILE), dim3(TILE, TILE)>>>(in, out, rows, 4096);
}
