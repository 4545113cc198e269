// 96x96 block tiles that overhang the edges, with guarded scalar loads and 6x6 results per thread.
#include <cuda_runtime.h>

template <int BLOCK, int DEPTH, int T>
__global__ void blocktiled(int M, int N, int K, const float* A, const float* B, float* C) {
  constexpr int SIDE = BLOCK / T;
  __shared__ float As[BLOCK * DEPTH];
  __shared__ float Bs[DEPTH * BLOCK];
  const int row0 = blockIdx.y * BLOCK, col0 = blockIdx.x * BLOCK;
  const int tr = threadIdx.x / SIDE * T, tc = threadIdx.x % SIDE * T;
  float acc[T][T] = {};
  for (int k0 = 0; k0 < K; k0 += DEPTH) {
    for (int i = threadIdx.x; i < BLOCK * DEPTH; i += blockDim.x) {
      int r = row0 + i / DEPTH, k = k0 + i % DEPTH;
      As[i] = (r < M && k < K) ? A[(size_t)r * K + k] : 0.0f;
    }
    for (int i = threadIdx.x; i < BLOCK * DEPTH; i += blockDim.x) {
      int k = k0 + i / BLOCK, c = col0 + i % BLOCK;
      Bs[i] = (k < K && c < N) ? B[(size_t)k * N + c] : 0.0f;
    }
    __syncthreads();
    for (int k = 0; k < DEPTH; ++k)
      for (int i = 0; i < T; ++i)
        for (int j = 0; j < T; ++j) acc[i][j] += As[(tr + i) * DEPTH + k] * Bs[k * BLOCK + tc + j];
    __syncthreads();
  }
  for (int i = 0; i < T; ++i)
    for (int j = 0; j < T; ++j)
      if (row0 + tr + i < M && col0 + tc + j < N) C[(size_t)(row0 + tr + i) * N + col0 + tc + j] = acc[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  blocktiled<96, 16, 6><<<dim3((N + 95) / 96, (M + 95) / 96), 256>>>(M, N, K, A, B, C);
}
