// Thread coarsening: one tile of A is reused for four tiles of B, loaded one after another.
#include <cuda_runtime.h>

__global__ void coarse(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float sa[32][32], sb[32][32];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 32 + ty, col = blockIdx.x * 128 + tx;
  float sum[4] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    sa[ty][tx] = A[row * K + k0 + tx];
    for (int c = 0; c < 4; c++) {
      sb[ty][tx] = B[(k0 + ty) * N + col + 32 * c];
      __syncthreads();
      for (int k = 0; k < 32; k++) sum[c] += sa[ty][k] * sb[k][tx];
      __syncthreads();
    }
  }
  for (int c = 0; c < 4; c++) C[row * N + col + 32 * c] = sum[c];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  coarse<<<dim3(N / 128, M / 32), dim3(32, 32)>>>(A, B, C, M, N, K);
}
