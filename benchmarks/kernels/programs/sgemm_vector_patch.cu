// An 8 by 8 patch per thread, with vector loads and A transposed in shared memory.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  __shared__ __align__(16) float a[8][128], b[8][128];
  int t = threadIdx.x, x = t % 16 * 8, y = t / 16 * 8;
  A += blockIdx.y * 128 * K;
  B += blockIdx.x * 128;
  float s[8][8] = {};
  for (int p = 0; p < K; p += 8) {
    int q = t % 2 * 4;
    float4 v = *(const float4*)&A[t / 2 * K + p + q];
    a[q][t / 2] = v.x;
    a[q + 1][t / 2] = v.y;
    a[q + 2][t / 2] = v.z;
    a[q + 3][t / 2] = v.w;
    *(float4*)&b[t / 32][t % 32 * 4] = *(const float4*)&B[(p + t / 32) * N + t % 32 * 4];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) s[i][j] += a[k][y + i] * b[k][x + j];
    __syncthreads();
  }
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) C[(blockIdx.y * 128 + y + i) * N + blockIdx.x * 128 + x + j] = s[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 128), 256>>>(A, B, C, N, K);
}
