// The full product is computed in 8x8 register patches, and each patch is pooled to 4x4 when it is stored.
#include <cuda_runtime.h>

__global__ void __launch_bounds__(256) gemmPool(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned As[8][128];
  __shared__ __align__(16) unsigned Bs[8][128];
  const int t = threadIdx.y * 16 + threadIdx.x;
  unsigned acc[8][8] = {};
  for (int k0 = 0; k0 < N; k0 += 8) {
    uint4 v = *(const uint4*)&A[(blockIdx.y * 128 + t / 2) * N + k0 + t % 2 * 4];
    As[t % 2 * 4][t / 2] = v.x;
    As[t % 2 * 4 + 1][t / 2] = v.y;
    As[t % 2 * 4 + 2][t / 2] = v.z;
    As[t % 2 * 4 + 3][t / 2] = v.w;
    *(uint4*)&Bs[t / 32][t % 32 * 4] = *(const uint4*)&B[(k0 + t / 32) * N + blockIdx.x * 128 + t % 32 * 4];
    __syncthreads();
    for (int k = 0; k < 8; k++)
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) acc[i][j] += As[k][threadIdx.y * 8 + i] * Bs[k][threadIdx.x * 8 + j];
    __syncthreads();
  }
  C += (blockIdx.y * 64 + threadIdx.y * 4) * (N / 2) + blockIdx.x * 64 + threadIdx.x * 4;
#pragma unroll
  for (int i = 0; i < 8; i += 2)
#pragma unroll
    for (int j = 0; j < 8; j += 2)
      C[i / 2 * (N / 2) + j / 2] = acc[i][j] + acc[i][j + 1] + acc[i + 1][j] + acc[i + 1][j + 1];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  gemmPool<<<dim3(N / 128, N / 128), dim3(16, 16)>>>(dA, dB, dC, N);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
