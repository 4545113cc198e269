// Register and shared tiling: a thread keeps values of A in registers and computes 16 entries of a row.
#include <cuda_runtime.h>

__global__ void joint(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float sb[8][16];
  int t = threadIdx.x, row = blockIdx.y * 128 + t, col = blockIdx.x * 16;
  float acc[16] = {};
  for (int k0 = 0; k0 < K; k0 += 8) {
    sb[t / 16][t % 16] = B[(k0 + t / 16) * N + col + t % 16];
    float a[8];
    for (int k = 0; k < 8; k++) a[k] = A[row * K + k0 + k];
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int j = 0; j < 16; j++) acc[j] += a[k] * sb[k][j];
    __syncthreads();
  }
  for (int j = 0; j < 16; j++) C[row * N + col + j] = acc[j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  joint<<<dim3(N / 16, M / 128), 128>>>(A, B, C, M, N, K);
}
