// Blocks are 8x8x8 cubes, whose layers add short dot products to a shared tile with float atomics.
#include <cuda_runtime.h>

__global__ void cube(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float tile[8][8];
  int x = threadIdx.x, y = threadIdx.y, z = threadIdx.z, row = blockIdx.y * 8 + y, col = blockIdx.x * 8 + x;
  if (z == 0) tile[y][x] = 0;
  __syncthreads();
  for (int k0 = z * 16; k0 < K; k0 += 128) {
    float part = 0;
    for (int k = 0; k < 16; k++) part += A[row * K + k0 + k] * B[(k0 + k) * N + col];
    atomicAdd(&tile[y][x], part);
  }
  __syncthreads();
  if (z == 0) C[row * N + col] = tile[y][x];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cube<<<dim3(N / 8, M / 8), dim3(8, 8, 8)>>>(A, B, C, N, K);
}
