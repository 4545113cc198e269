// No tensor cores: halves are widened into shared float tiles, and each thread makes 4x8 results.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__global__ void product(const half* A, const half* B, float* C, int N, int K) {
  __shared__ float As[64][33], Bs[32][128];
  int t = threadIdx.x, x = t % 16, y = t / 16, m0 = blockIdx.y * 64, n0 = blockIdx.x * 128;
  float c[4][8] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    for (int e = t; e < 2048; e += 256) As[e / 32][e % 32] = __half2float(A[(m0 + e / 32) * K + k0 + e % 32]);
    for (int e = t; e < 4096; e += 256)
      Bs[e / 128][e % 128] = __half2float(B[(k0 + e / 128) * N + n0 + e % 128]);
    __syncthreads();
    for (int k = 0; k < 32; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 8; j++) c[i][j] += As[y * 4 + i][k] * Bs[k][x * 8 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 8; j++) C[(m0 + y * 4 + i) * N + n0 + x * 8 + j] = c[i][j];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 128, M / 64), 256>>>(A, B, C, N, K);
}
