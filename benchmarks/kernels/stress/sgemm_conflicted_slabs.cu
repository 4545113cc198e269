// Both unpadded slabs keep k innermost and 128 deep, so the 4x4 patches meet bank conflicts.
#include <cuda_runtime.h>

__global__ void product(const float* A, const float* B, float* C, int N, int K) {
  extern __shared__ float slabs[];
  float *As = slabs, *Bs = slabs + 64 * 128;
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4, m0 = blockIdx.y * 64, n0 = blockIdx.x * 64;
  float c[4][4] = {};
  for (int k0 = 0; k0 < K; k0 += 128) {
    for (int e = t; e < 64 * 128; e += 256) {
      As[e] = A[(m0 + e / 128) * K + k0 + e % 128];
      Bs[e % 64 * 128 + e / 64] = B[(k0 + e / 64) * N + n0 + e % 64];
    }
    __syncthreads();
    for (int k = 0; k < 128; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) c[i][j] += As[(y + i) * 128 + k] * Bs[(x + j) * 128 + k];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(m0 + y + i) * N + n0 + x + j] = c[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536);
  product<<<dim3(N / 64, M / 64), 256, 65536>>>(A, B, C, N, K);
}
