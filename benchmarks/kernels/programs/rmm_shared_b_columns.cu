// A is halved first. Summed columns of B are staged, and each thread streams four rows of A past them.
#include <cuda_runtime.h>

__global__ void halveA(const unsigned* A, unsigned* S, int N) {
  for (int k = threadIdx.x; k < N; k += blockDim.x)
    S[blockIdx.x * N + k] = A[2 * blockIdx.x * N + k] + A[(2 * blockIdx.x + 1) * N + k];
}

template <int DEPTH, int ROWS>
__global__ void streamRows(const unsigned* __restrict__ S, const unsigned* __restrict__ B,
                           unsigned* __restrict__ C, int N) {
  __shared__ unsigned panel[DEPTH][32];
  const int col = blockIdx.x * 32 + threadIdx.x;
  const int row = (blockIdx.y * blockDim.y + threadIdx.y) * ROWS;
  unsigned sums[ROWS] = {};
  for (int start = 0; start < N; start += DEPTH) {
    for (int k = threadIdx.y; k < DEPTH; k += blockDim.y)
      panel[k][threadIdx.x] = B[(start + k) * N + 2 * col] + B[(start + k) * N + 2 * col + 1];
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < DEPTH; k++)
      for (int r = 0; r < ROWS; r++) sums[r] += S[(row + r) * N + start + k] * panel[k][threadIdx.x];
    __syncthreads();
  }
  for (int r = 0; r < ROWS; r++) C[(row + r) * (N / 2) + col] = sums[r];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  unsigned* dS;
  cudaMalloc(&dS, bytes / 2);
  halveA<<<N / 2, 256>>>(dA, dS, N);
  streamRows<128, 4><<<dim3(N / 64, N / 64), dim3(32, 8)>>>(dS, dB, dC, N);
  cudaDeviceSynchronize();
  cudaFree(dS);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
