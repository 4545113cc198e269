// Each warp owns 32 by 64 results, and each lane holds four 4 by 4 pieces of them.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  __shared__ __align__(16) float a[16][132], b[16][128];
  int t = threadIdx.x, w = t / 32, l = t % 32, y = w / 2 * 32 + l / 8 * 4, x = w % 2 * 64 + l % 8 * 4;
  A += blockIdx.y * 128 * K;
  B += blockIdx.x * 128;
  float s[8][8] = {};
  for (int p = 0; p < K; p += 16) {
#pragma unroll
    for (int i = 0; i < 8; i++) a[t % 16][t / 16 + i * 16] = A[(t / 16 + i * 16) * K + p + t % 16];
    for (int i = 0; i < 2; i++)
      *(float4*)&b[w + i * 8][l * 4] = *(const float4*)&B[(p + w + i * 8) * N + l * 4];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++) {
      float u[8], v[8];
      for (int i = 0; i < 8; i++) {
        u[i] = a[k][y + i / 4 * 16 + i % 4];
        v[i] = b[k][x + i / 4 * 32 + i % 4];
      }
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) s[i][j] += u[i] * v[j];
    }
    __syncthreads();
  }
  C += (blockIdx.y * 128 + y) * N + blockIdx.x * 128 + x;
#pragma unroll
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 2; j++)
      *(float4*)&C[(i / 4 * 16 + i % 4) * N + j * 32] =
          make_float4(s[i][j * 4], s[i][j * 4 + 1], s[i][j * 4 + 2], s[i][j * 4 + 3]);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 128), 256>>>(A, B, C, N, K);
}
