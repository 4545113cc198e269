// 8x8 outputs per thread, a transposed tile of A, and the next tiles prefetched into registers.
#include <cuda_runtime.h>

__global__ void __launch_bounds__(256)
    prefetch(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ __align__(16) float sa[8][132], sb[8][128];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  A += (blockIdx.y * 128 + t / 2) * K + t % 2 * 4;
  B += t / 32 * N + blockIdx.x * 128 + t % 32 * 4;
  C += blockIdx.y * 128 * N + blockIdx.x * 128;
  float4 na = *(const float4*)A, nb = *(const float4*)B;
  float acc[8][8] = {};
  for (int k0 = 8; k0 <= K; k0 += 8) {
    int q = t % 2 * 4;
    sa[q][t / 2] = na.x;
    sa[q + 1][t / 2] = na.y;
    sa[q + 2][t / 2] = na.z;
    sa[q + 3][t / 2] = na.w;
    *(float4*)&sb[t / 32][t % 32 * 4] = nb;
    __syncthreads();
    if (k0 < K) {
      na = *(const float4*)(A + k0);
      nb = *(const float4*)(B + k0 * N);
    }
#pragma unroll
    for (int k = 0; k < 8; k++) {
      float a[8], b[8];
      for (int i = 0; i < 8; i++) {
        a[i] = sa[k][y + i / 4 * 64 + i % 4];
        b[i] = sb[k][x + i / 4 * 64 + i % 4];
      }
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) acc[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j += 4)
      *(float4*)&C[(y + i / 4 * 64 + i % 4) * N + x + j * 16] =
          make_float4(acc[i][j], acc[i][j + 1], acc[i][j + 2], acc[i][j + 3]);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  prefetch<<<dim3(N / 128, M / 128), 256>>>(A, B, C, M, N, K);
}
