// A direct port of the CPU loop: x runs down the rows, and each step adds four separate products.
#include <cuda_runtime.h>

__global__ void reducedMul(int N, const unsigned* matA, const unsigned* matB, unsigned* output) {
  int rowA = 2 * (blockIdx.x * blockDim.x + threadIdx.x);
  int colB = 2 * (blockIdx.y * blockDim.y + threadIdx.y);
  if (rowA >= N || colB >= N) return;
  int indexC = (rowA >> 1) * (N >> 1) + (colB >> 1);
  unsigned sum = 0;
  for (int iter = 0; iter < N; iter++) {
    sum += matA[rowA * N + iter] * matB[iter * N + colB];
    sum += matA[(rowA + 1) * N + iter] * matB[iter * N + colB];
    sum += matA[rowA * N + iter] * matB[iter * N + colB + 1];
    sum += matA[(rowA + 1) * N + iter] * matB[iter * N + colB + 1];
  }
  output[indexC] = sum;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  dim3 threads(4, 32);
  dim3 blocks((N / 2 + 3) / 4, (N / 2 + 31) / 32);
  reducedMul<<<blocks, threads>>>(N, dA, dB, dC);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
