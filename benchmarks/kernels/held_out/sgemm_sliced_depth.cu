// Two groups of warps each multiply half of every tile's depth, and join their 8x4 sums in shared memory.
#include <cuda_runtime.h>

constexpr int BM = 64, BN = 64, BK = 32;

__global__ void __launch_bounds__(256)
    sliced(const float* __restrict__ A, const float* __restrict__ B, float* __restrict__ C, int N, int K) {
  __shared__ __align__(16) float smem[BM * BK + BK * BN];
  float *As = smem, *Bs = smem + BM * BK;
  const int tid = threadIdx.x, slice = tid / 128, row = tid % 128 / 16 * 8, col = tid % 16 * 4;
  A += blockIdx.y * BM * K;
  B += blockIdx.x * BN;
  float acc[8][4] = {};
  for (int k0 = 0; k0 < K; k0 += BK) {
#pragma unroll
    for (int pass = 0; pass < 2; pass++) {
      const int v = pass * 256 + tid;
      ((float4*)As)[v] = *(const float4*)&A[v / 8 * K + k0 + v % 8 * 4];
      ((float4*)Bs)[v] = *(const float4*)&B[(k0 + v / 16) * N + v % 16 * 4];
    }
    __syncthreads();
#pragma unroll
    for (int step = 0; step < BK / 2; step++) {
      const int k = slice * (BK / 2) + step;
      const float4 b = *(const float4*)&Bs[k * BN + col];
#pragma unroll
      for (int i = 0; i < 8; i++) {
        const float a = As[(row + i) * BK + k];
        acc[i][0] += a * b.x;
        acc[i][1] += a * b.y;
        acc[i][2] += a * b.z;
        acc[i][3] += a * b.w;
      }
    }
    __syncthreads();
  }
  if (slice == 1) {
#pragma unroll
    for (int e = 0; e < 32; e++) smem[e * 128 + tid - 128] = acc[e / 4][e % 4];
  }
  __syncthreads();
  if (slice == 0) {
#pragma unroll
    for (int e = 0; e < 32; e++) acc[e / 4][e % 4] += smem[e * 128 + tid];
#pragma unroll
    for (int i = 0; i < 8; i++)
      *(float4*)&C[(blockIdx.y * BM + row + i) * N + blockIdx.x * BN + col] =
          make_float4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  sliced<<<dim3(N / BN, M / BM), 256>>>(A, B, C, N, K);
}
