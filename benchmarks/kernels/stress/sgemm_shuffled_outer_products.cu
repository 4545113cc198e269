// Each lane loads one value of A and one of B per k, and shuffles give it an 8x4 outer product.
#include <cuda_runtime.h>

__global__ void product(const float* A, const float* B, float* C, int N, int K) {
  int l = threadIdx.x, m0 = blockIdx.y * 32, n0 = (blockIdx.x * 4 + threadIdx.y) * 32;
  float c[8][4] = {};
  for (int k = 0; k < K; k++) {
    float myA = A[(m0 + l) * K + k], myB = B[k * N + n0 + l], b[4];
#pragma unroll
    for (int j = 0; j < 4; j++) b[j] = __shfl_sync(~0u, myB, j * 8 + l % 8);
#pragma unroll
    for (int i = 0; i < 8; i++) {
      float a = __shfl_sync(~0u, myA, i * 4 + l / 8);
      for (int j = 0; j < 4; j++) c[i][j] += a * b[j];
    }
  }
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 4; j++) C[(m0 + i * 4 + l / 8) * N + n0 + j * 8 + l % 8] = c[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 128, M / 32), dim3(32, 4)>>>(A, B, C, N, K);
}
