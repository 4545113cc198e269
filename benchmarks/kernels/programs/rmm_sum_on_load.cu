// Pairs are added on their way into square shared tiles.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned a[32][32], b[32][32];
  int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 32 + y, c = blockIdx.x * 32 + x;
  unsigned s = 0;
  for (int p = 0; p < N; p += 32) {
    a[y][x] = A[2 * r * N + p + x] + A[(2 * r + 1) * N + p + x];
    b[y][x] = B[(p + y) * N + 2 * c] + B[(p + y) * N + 2 * c + 1];
    __syncthreads();
    for (int k = 0; k < 32; k++) s += a[y][k] * b[k][x];
    __syncthreads();
  }
  C[r * (N / 2) + c] = s;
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
  multiply<<<dim3(H / 32, H / 32), dim3(32, 32)>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
