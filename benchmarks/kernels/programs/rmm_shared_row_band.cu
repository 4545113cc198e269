// Eight summed rows of A are shared, and each thread streams a column pair of B.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned a[8][128];
  int t = threadIdx.x, r = blockIdx.y * 8, c = blockIdx.x * 128 + t;
  unsigned s[8] = {};
  for (int p = 0; p < N; p += 128) {
    for (int i = 0; i < 8; i++) a[i][t] = A[2 * (r + i) * N + p + t] + A[(2 * (r + i) + 1) * N + p + t];
    __syncthreads();
    for (int k = 0; k < 128; k++) {
      unsigned b = B[(p + k) * N + 2 * c] + B[(p + k) * N + 2 * c + 1];
      for (int i = 0; i < 8; i++) s[i] += a[i][k] * b;
    }
    __syncthreads();
  }
  for (int i = 0; i < 8; i++) C[(r + i) * (N / 2) + c] = s[i];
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
  multiply<<<dim3(H / 128, H / 8), 128>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
