// Four layers of a block each take a quarter of k from global memory, and the first adds their sums.
#include <cuda_runtime.h>

#define LAYERS 4

__global__ void layered(const unsigned* A, const uint2* B, unsigned* C, long n) {
  __shared__ unsigned partial[LAYERS][4][32];
  long half = n / 2;
  long row = blockIdx.y * 4 + threadIdx.y;
  long col = blockIdx.x * 32 + threadIdx.x;
  long from = threadIdx.z * (n / LAYERS), to = from + n / LAYERS;
  unsigned sum = 0;
  for (long k = from; k < to; k++) {
    uint2 pair = B[k * half + col];
    sum += (A[2 * row * n + k] + A[(2 * row + 1) * n + k]) * (pair.x + pair.y);
  }
  partial[threadIdx.z][threadIdx.y][threadIdx.x] = sum;
  __syncthreads();
  if (threadIdx.z == 0) {
    for (int z = 1; z < LAYERS; z++) sum += partial[z][threadIdx.y][threadIdx.x];
    C[row * half + col] = sum;
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  layered<<<dim3(N / 64, N / 8), dim3(32, 4, LAYERS)>>>(dA, (const uint2*)dB, dC, N);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
