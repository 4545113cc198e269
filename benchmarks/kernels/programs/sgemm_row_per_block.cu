// A block stages a piece of one row of A, and each thread computes one entry of that row of C.
#include <cuda_runtime.h>

__global__ void row_product(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float piece[256];
  int row = blockIdx.y, col = blockIdx.x * 256 + threadIdx.x;

  float sum = 0;
  for (int k0 = 0; k0 < K; k0 += 256) {
    piece[threadIdx.x] = A[row * K + k0 + threadIdx.x];
    __syncthreads();
    for (int k = 0; k < 256; k++) sum += piece[k] * B[(k0 + k) * N + col];
    __syncthreads();
  }
  C[row * N + col] = sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  row_product<<<dim3(N / 256, M), 256>>>(A, B, C, M, N, K);
}
