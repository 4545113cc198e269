// Clears C, then adds each product straight into it.
#include <cuda_runtime.h>

constexpr int WIDTH = 32;

constexpr int HEIGHT = 8;

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  int r = blockIdx.y * blockDim.y + threadIdx.y;
  int c = blockIdx.x * blockDim.x + threadIdx.x;
  for (int k = 0; k < K; k++) {
    C[r * N + c] += A[r * K + k] * B[k * N + c];
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  dim3 block(WIDTH, HEIGHT);
  dim3 grid(N / WIDTH, M / HEIGHT);
  multiply<<<grid, block>>>(A, B, C, N, K);
}
