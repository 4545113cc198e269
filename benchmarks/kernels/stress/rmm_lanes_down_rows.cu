// Lanes run down the rows of A, and each makes eight outputs from vector loads of B that all share.
#include <cuda_runtime.h>

__global__ void reduced(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int i = blockIdx.x * 32 + threadIdx.x, j = (blockIdx.y * 4 + threadIdx.y) * 8;
  unsigned c[8] = {};
  for (int k = 0; k < N; k++) {
    unsigned a = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
    for (int v = 0; v < 4; v++) {
      uint4 b = ((const uint4*)(B + k * N + 2 * j))[v];
      c[2 * v] += a * (b.x + b.y);
      c[2 * v + 1] += a * (b.z + b.w);
    }
  }
  for (int v = 0; v < 8; v++) C[i * (N / 2) + j + v] = c[v];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  reduced<<<dim3(H / 32, H / 32), dim3(32, 4)>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
