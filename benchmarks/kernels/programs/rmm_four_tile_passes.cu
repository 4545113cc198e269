// One tiled kernel is launched four times, once for each choice of even or odd rows and columns.
#include <cuda_runtime.h>

constexpr int T = 16;

__global__ void pass(const unsigned* A, const unsigned* B, unsigned* C, int N, int di, int dj) {
  __shared__ unsigned left[T][T], right[T][T];
  const int i = blockIdx.y * T + threadIdx.y, j = blockIdx.x * T + threadIdx.x;
  unsigned acc = 0;
  for (int base = 0; base < N; base += T) {
    left[threadIdx.y][threadIdx.x] = A[(2 * i + di) * N + base + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = B[(base + threadIdx.y) * N + 2 * j + dj];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < T; ++k) acc += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
  C[i * (N / 2) + j] += acc;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  cudaMemset(dC, 0, bytes / 4);
  for (int di = 0; di < 2; ++di)
    for (int dj = 0; dj < 2; ++dj) pass<<<dim3(N / 2 / T, N / 2 / T), dim3(T, T)>>>(dA, dB, dC, N, di, dj);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
