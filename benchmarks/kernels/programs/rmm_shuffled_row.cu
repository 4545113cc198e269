// A warp holds 32 sums of A in its lanes and passes them round with shuffles.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int l = threadIdx.x, r = blockIdx.y * 8 + threadIdx.y, c = blockIdx.x * 64 + l * 2;
  unsigned s0 = 0, s1 = 0;
  for (int p = 0; p < N; p += 32) {
    unsigned mine = A[2 * r * N + p + l] + A[(2 * r + 1) * N + p + l];
    for (int k = 0; k < 32; k++) {
      unsigned a = __shfl_sync(~0u, mine, k);
      uint4 b = *(const uint4*)&B[(p + k) * N + 2 * c];
      s0 += a * (b.x + b.y);
      s1 += a * (b.z + b.w);
    }
  }
  C[r * (N / 2) + c] = s0;
  C[r * (N / 2) + c + 1] = s1;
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
  multiply<<<dim3(H / 64, H / 8), dim3(32, 8)>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
