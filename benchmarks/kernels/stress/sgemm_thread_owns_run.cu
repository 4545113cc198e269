// Each thread loops over 32 consecutive entries of a row, two at a time, so lanes read B far apart.
#include <cuda_runtime.h>

__global__ void product(const float* A, const float* B, float* C, int N, int K) {
  int first = (blockIdx.x * blockDim.x + threadIdx.x) * 32, row = first / N;
  for (int col = first % N; col < first % N + 32; col += 2) {
    float s0 = 0, s1 = 0;
    for (int k = 0; k < K; k++) {
      float a = A[row * K + k];
      float2 b = *(const float2*)&B[k * N + col];
      s0 += a * b.x;
      s1 += a * b.y;
    }
    C[row * N + col] = s0;
    C[row * N + col + 1] = s1;
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<M * N / 32 / 256, 256>>>(A, B, C, N, K);
}
