// Each thread computes one entry of the full product, and 2x2 squares are added in shared memory.
#include <cuda_runtime.h>

__global__ void fullThenSquares(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned cell[16][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * 16 + ty, col = blockIdx.x * 32 + tx;
  unsigned dot = 0;
#pragma unroll 8
  for (int k = 0; k < N; k++) dot += A[row * N + k] * B[k * N + col];
  cell[ty][tx] = dot;
  __syncthreads();
  if (tx % 2 == 0 && ty % 2 == 0)
    C[row / 2 * (N / 2) + col / 2] =
        cell[ty][tx] + cell[ty][tx + 1] + cell[ty + 1][tx] + cell[ty + 1][tx + 1];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  fullThenSquares<<<dim3(N / 32, N / 16), dim3(32, 16)>>>(dA, dB, dC, N);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
