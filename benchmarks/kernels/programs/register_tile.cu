// Shared tiles of BM x BK and BK x BN, and TM x TN results per thread, summed in SUM.
// With SPLIT > 1 that many blocks share out K and add their parts atomically.

#ifndef SUM
#define SUM float
#endif
#ifndef SPLIT
#define SPLIT 1
#endif
#ifndef PAD
#define PAD 0
#endif

constexpr int kThreads = BM / TM * (BN / TN);

__global__ void __launch_bounds__(kThreads)
    multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float tile_a[BM][BK + PAD];
  __shared__ float tile_b[BK][BN];
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;
  const int y = threadIdx.x / (BN / TN) * TM, x = threadIdx.x % (BN / TN) * TN;

  SUM sums[TM][TN] = {};
  for (int start = blockIdx.z * BK; start < K; start += SPLIT * BK) {
    for (int i = threadIdx.x; i < BM * BK; i += kThreads) {
      const int row = top + i / BK, k = start + i % BK;
      tile_a[i / BK][i % BK] = row < M && k < K ? A[row * K + k] : 0;
    }
    for (int i = threadIdx.x; i < BK * BN; i += kThreads) {
      const int k = start + i / BN, column = left + i % BN;
      tile_b[i / BN][i % BN] = k < K && column < N ? B[k * N + column] : 0;
    }
    __syncthreads();
    for (int k = 0; k < BK; ++k)
      for (int i = 0; i < TM; ++i)
        for (int j = 0; j < TN; ++j) sums[i][j] += SUM(tile_a[y + i][k]) * tile_b[k][x + j];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < TM; ++i) {
    for (int j = 0; j < TN; ++j) {
      if (top + y + i >= M || left + x + j >= N) continue;
      float* result = &C[(top + y + i) * N + left + x + j];
      if (SPLIT > 1) {
        atomicAdd(result, sums[i][j]);
      } else {
        *result = sums[i][j];
      }
    }
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  if (SPLIT > 1) cudaMemset(C, 0, sizeof(float) * M * N);
  multiply<<<dim3((N + BN - 1) / BN, (M + BM - 1) / BM, SPLIT), kThreads>>>(A, B, C, M, N, K);
}
