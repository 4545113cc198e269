// Float tiles are widened to double in the inner loop, for 4x2 double sums per thread.
#include <cuda_runtime.h>

__global__ void product(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float As[32][32], Bs[32][64];
  int x = threadIdx.x, y = threadIdx.y, m0 = blockIdx.y * 32, n0 = blockIdx.x * 64;
  double c[4][2] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    for (int r = y; r < 32; r += 8) {
      As[r][x] = A[(m0 + r) * K + k0 + x];
      for (int j = 0; j < 2; j++) Bs[r][x + 32 * j] = B[(k0 + r) * N + n0 + x + 32 * j];
    }
    __syncthreads();
    for (int k = 0; k < 32; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 2; j++) c[i][j] += (double)As[y + 8 * i][k] * Bs[k][x + 32 * j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 2; j++) C[(m0 + y + 8 * i) * N + n0 + x + 32 * j] = c[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 32), dim3(32, 8)>>>(A, B, C, N, K);
}
