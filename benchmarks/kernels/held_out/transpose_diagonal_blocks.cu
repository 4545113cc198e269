// Blocks take padded 32x32 tiles in diagonal order, and each thread moves two values.
#include <cuda_runtime.h>

#define WIDTH 4096
#define TILE_DIM 32
#define BLOCK_ROWS 16

__global__ void transposeDiagonal(float* odata, const float* idata, int width, int height) {
  __shared__ float tile[TILE_DIM][TILE_DIM + 1];
  int bid = blockIdx.x + gridDim.x * blockIdx.y;
  int tileY = bid % gridDim.y;
  int tileX = (bid / gridDim.y + tileY) % gridDim.x;

  int from = (tileY * TILE_DIM + threadIdx.y) * width + tileX * TILE_DIM + threadIdx.x;
  for (int i = 0; i < TILE_DIM; i += BLOCK_ROWS) tile[threadIdx.y + i][threadIdx.x] = idata[from + i * width];
  __syncthreads();
  int to = (tileX * TILE_DIM + threadIdx.y) * height + tileY * TILE_DIM + threadIdx.x;
  for (int i = 0; i < TILE_DIM; i += BLOCK_ROWS) odata[to + i * height] = tile[threadIdx.x][threadIdx.y + i];
}

void solve(const float* in, float* out, int n) {
  int height = n / WIDTH;
  transposeDiagonal<<<dim3(WIDTH / TILE_DIM, height / TILE_DIM), dim3(TILE_DIM, BLOCK_ROWS)>>>(out, in, WIDTH,
                                                                                               height);
}
