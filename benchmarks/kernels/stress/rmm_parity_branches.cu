// Even lanes take the upper row of A in one loop and odd lanes the lower in another, then they shuffle.
#include <cuda_runtime.h>

__global__ void reduced(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int t = blockIdx.x * 128 + threadIdx.x, j = t / 2, i0 = blockIdx.y * 4;
  const uint2* pairs = (const uint2*)B + j;
  unsigned c[4] = {};
  if (t % 2 == 0) {
    for (int k = 0; k < N; k++) {
      uint2 b = pairs[k * (N / 2)];
      for (int i = 0; i < 4; i++) c[i] += A[2 * (i0 + i) * N + k] * (b.x + b.y);
    }
  } else {
    for (int k = N - 1; k >= 0; k--) {
      uint2 b = pairs[k * (N / 2)];
      for (int i = 0; i < 4; i++) c[i] += A[(2 * (i0 + i) + 1) * N + k] * (b.x + b.y);
    }
  }
  for (int i = 0; i < 4; i++) {
    unsigned other = __shfl_xor_sync(~0u, c[i], 1);
    if (t % 2 == 0) C[(i0 + i) * (N / 2) + j] = c[i] + other;
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  reduced<<<dim3(N / 128, H / 4), 128>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
