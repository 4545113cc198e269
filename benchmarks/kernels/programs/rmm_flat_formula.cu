// One thread per result follows the formula, on a flat grid.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int i = blockIdx.x * 256 + threadIdx.x, r = i / (N / 2), c = i % (N / 2);
  unsigned s = 0;
  for (int k = 0; k < N; k++)
    s += (A[2 * r * N + k] + A[(2 * r + 1) * N + k]) * (B[k * N + 2 * c] + B[k * N + 2 * c + 1]);
  C[i] = s;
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
  multiply<<<H * H / 256, 256>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
