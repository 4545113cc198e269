// Each thread makes 4 by 4 results straight from global memory.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int r = (blockIdx.y * 8 + threadIdx.y) * 4, c = (blockIdx.x * 16 + threadIdx.x) * 4;
  unsigned s[4][4] = {};
  for (int k = 0; k < N; k++) {
    unsigned a[4], b[4];
    for (int i = 0; i < 4; i++) {
      a[i] = A[2 * (r + i) * N + k] + A[(2 * (r + i) + 1) * N + k];
      b[i] = B[k * N + 2 * (c + i)] + B[k * N + 2 * (c + i) + 1];
    }
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) s[i][j] += a[i] * b[j];
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(r + i) * (N / 2) + c + j] = s[i][j];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, bytes);
  cudaMalloc(&B, bytes);
  cudaMalloc(&C, bytes / 4);
  cudaMemcpy(A, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, bytes, cudaMemcpyHostToDevice);
  multiply<<<dim3(H / 64, H / 32), dim3(16, 8)>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
