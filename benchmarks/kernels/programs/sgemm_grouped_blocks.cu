// Blocks take 64x128 tiles in groups of eight tile rows, with vector copies and 4x8 results per thread.
#include <cuda_runtime.h>

#define FLOAT4(x) (*reinterpret_cast<float4*>(&(x)))
#define CFLOAT4(x) (*reinterpret_cast<const float4*>(&(x)))

template <int BM, int BN, int BK, int GROUP>
__global__ __launch_bounds__(256) void sgemm_kernel(const float* A, const float* B, float* C, int M, int N,
                                                    int K) {
  __shared__ __align__(16) float s_a[BM][BK + 4];
  __shared__ __align__(16) float s_b[BK][BN];
  const int per_group = GROUP * (N / BN), first = blockIdx.x / per_group * GROUP;
  const int height = min(M / BM - first, GROUP), local = blockIdx.x % per_group;
  const int bm = (first + local % height) * BM, bn = local / height * BN;
  const int tid = threadIdx.x, tx = tid % 16, ty = tid / 16;
  A += bm * K;
  B += bn;
  float r_c[4][8] = {};
  for (int bk = 0; bk < K; bk += BK, A += BK, B += BK * N) {
#pragma unroll
    for (int r = 0; r < BM; r += 32)
      FLOAT4(s_a[r + tid / 8][tid % 8 * 4]) = CFLOAT4(A[(r + tid / 8) * K + tid % 8 * 4]);
#pragma unroll
    for (int r = 0; r < BK; r += 8)
      FLOAT4(s_b[r + tid / 32][tid % 32 * 4]) = CFLOAT4(B[(r + tid / 32) * N + tid % 32 * 4]);
    __syncthreads();
#pragma unroll 8
    for (int k = 0; k < BK; k++)
#pragma unroll
      for (int m = 0; m < 4; m++)
#pragma unroll
        for (int n = 0; n < 8; n++) r_c[m][n] += s_a[ty * 4 + m][k] * s_b[k][tx * 8 + n];
    __syncthreads();
  }
#pragma unroll
  for (int m = 0; m < 4; m++)
#pragma unroll
    for (int n = 0; n < 8; n += 4)
      FLOAT4(C[(bm + ty * 4 + m) * N + bn + tx * 8 + n]) =
          make_float4(r_c[m][n], r_c[m][n + 1], r_c[m][n + 2], r_c[m][n + 3]);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  sgemm_kernel<64, 128, 32, 8><<<(M / 64) * (N / 128), 256>>>(A, B, C, M, N, K);
}
