// A panel of A is shared, and each thread streams one column of B past it.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float a[16][128];
  int t = threadIdx.x, c = blockIdx.x * 128 + t, r = blockIdx.y * 16;
  float s[16] = {};
  for (int p = 0; p < K; p += 128) {
    for (int i = 0; i < 16; i++) a[i][t] = A[(r + i) * K + p + t];
    __syncthreads();
    for (int k = 0; k < 128; k++) {
      float b = B[(p + k) * N + c];
#pragma unroll
      for (int i = 0; i < 16; i++) s[i] += a[i][k] * b;
    }
    __syncthreads();
  }
  for (int i = 0; i < 16; i++) C[(r + i) * N + c] = s[i];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 16), 128>>>(A, B, C, N, K);
}
