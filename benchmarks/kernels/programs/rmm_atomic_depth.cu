// Slices of k go to different blocks, which add to the output atomically.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int r = blockIdx.y * 8 + threadIdx.y, c = blockIdx.x * 32 + threadIdx.x;
  unsigned s = 0;
  for (int i = 0; i < 128; i++) {
    int k = blockIdx.z * 128 + i;
    uint2 b = *(const uint2*)&B[k * N + 2 * c];
    s += (A[2 * r * N + k] + A[(2 * r + 1) * N + k]) * (b.x + b.y);
  }
  atomicAdd(&C[r * (N / 2) + c], s);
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
  cudaMemset(C, 0, bytes / 4);
  multiply<<<dim3(H / 32, H / 8, N / 128), dim3(32, 8)>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
