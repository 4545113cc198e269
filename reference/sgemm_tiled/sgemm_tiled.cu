// One thread per element of C. Each value that a block fetches from global memory is used 32 times.

#include <cuda_runtime.h>

constexpr int kTile = 32;

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float tile_a[kTile][kTile];
  __shared__ float tile_b[kTile][kTile];

  // The grid is flat because gridDim.y may not pass 65535, which a tall matrix would need.
  const int blocks_per_row = (N + kTile - 1) / kTile;
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const int row = blockIdx.x / blocks_per_row * kTile + y;
  const int column = blockIdx.x % blocks_per_row * kTile + x;

  // Threads outside C stay in the loop: the others need them to load the tiles.
  float sum = 0.0f;
  for (int start = 0; start < K; start += kTile) {
    tile_a[y][x] = row < M && start + x < K ? A[size_t(row) * K + start + x] : 0.0f;
    tile_b[y][x] = start + y < K && column < N ? B[size_t(start + y) * N + column] : 0.0f;
    __syncthreads();  // The tiles are complete.

    for (int k = 0; k < kTile; ++k) sum += tile_a[y][k] * tile_b[k][x];
    __syncthreads();  // Everyone has finished with them.
  }
  if (row < M && column < N) C[size_t(row) * N + column] = sum;
}

void sgemm_tiled(const float* A, const float* B, float* C, int M, int N, int K) {
  const int blocks = ((M + kTile - 1) / kTile) * ((N + kTile - 1) / kTile);
  multiply<<<blocks, dim3(kTile, kTile)>>>(A, B, C, M, N, K);
}
