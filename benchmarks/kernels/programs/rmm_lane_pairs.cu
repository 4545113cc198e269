// Each thread takes one column of B, and neighbouring lanes join their sums.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int r = blockIdx.y * 4 + threadIdx.y, j = blockIdx.x * 64 + threadIdx.x;
  unsigned s = 0;
  for (int k = 0; k < N; k++) s += (A[2 * r * N + k] + A[(2 * r + 1) * N + k]) * B[k * N + j];
  s += __shfl_down_sync(~0u, s, 1);
  if (j % 2 == 0) C[r * (N / 2) + j / 2] = s;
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
  multiply<<<dim3(N / 64, H / 4), dim3(64, 4)>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
