// Resident blocks draw 32x128 tiles from an atomic counter, and add the pairs while they load them.
#include <cuda_runtime.h>

__global__ void worker(const unsigned* __restrict__ A, const uint2* __restrict__ B, unsigned* C, int N,
                       int* next) {
  __shared__ unsigned a[32][32], b[32][128];
  __shared__ int ticket;
  const int x = threadIdx.x, y = threadIdx.y, H = N / 2, across = H / 128;
  while (true) {
    if (x == 0 && y == 0) ticket = atomicAdd(next, 1);
    __syncthreads();
    const int tile = ticket;
    if (tile >= across * (H / 32)) break;
    const int top = tile / across * 32, left = tile % across * 128;
    unsigned sum[4][4] = {};
    for (int k0 = 0; k0 < N; k0 += 32) {
      for (int r = y; r < 32; r += 8) {
        a[r][x] = A[2 * (top + r) * N + k0 + x] + A[(2 * (top + r) + 1) * N + k0 + x];
        for (int j = 0; j < 4; j++) {
          const uint2 pair = B[(k0 + r) * H + left + 32 * j + x];
          b[r][32 * j + x] = pair.x + pair.y;
        }
      }
      __syncthreads();
#pragma unroll 8
      for (int k = 0; k < 32; k++)
        for (int i = 0; i < 4; i++)
          for (int j = 0; j < 4; j++) sum[i][j] += a[4 * y + i][k] * b[k][32 * j + x];
      __syncthreads();
    }
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) C[(top + 4 * y + i) * H + left + 32 * j + x] = sum[i][j];
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  const size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, sizeof(int) * H * H);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  int* next;
  cudaMalloc(&next, sizeof(int));
  cudaMemset(next, 0, sizeof(int));
  int processors;
  cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
  worker<<<processors * 3, dim3(32, 8)>>>(dA, (const uint2*)dB, dC, N, next);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(next);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
