// Pairs are added into thin 64x8 and 8x64 tiles, and each of 512 threads computes a column of eight outputs.
#include <cuda_runtime.h>

typedef unsigned int u32;

__global__ void rmm_1d(int n, const u32* __restrict__ a, const u32* __restrict__ b, u32* __restrict__ c) {
  __shared__ u32 sa[64 * 8];
  __shared__ u32 sb[8 * 64];
  const u32 col = threadIdx.x % 64, strip = threadIdx.x / 64;
  a += (blockIdx.y * 64 + threadIdx.x / 8) * 2 * n + threadIdx.x % 8;
  b += strip * n + (blockIdx.x * 64 + col) * 2;
  u32 res[8] = {0};
  for (int k0 = 0; k0 < n; k0 += 8) {
    sa[threadIdx.x] = a[0] + a[n];
    sb[threadIdx.x] = b[0] + b[1];
    __syncthreads();
    a += 8;
    b += 8 * n;
    for (int k = 0; k < 8; k++) {
      u32 tmp = sb[k * 64 + col];
      for (int r = 0; r < 8; r++) res[r] += sa[(strip * 8 + r) * 8 + k] * tmp;
    }
    __syncthreads();
  }
  for (int r = 0; r < 8; r++) c[(blockIdx.y * 64 + strip * 8 + r) * (n / 2) + blockIdx.x * 64 + col] = res[r];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  rmm_1d<<<dim3(N / 128, N / 128), 512>>>(N, dA, dB, dC);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
