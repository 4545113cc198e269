// Guarded scalar copies fill the tiles, and the results pass through shared memory to guarded stores.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

constexpr int BM = 64, BN = 64, BK = 32;

__global__ void hgemm_any_size(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(32) half As[BM][BK + 8];
  __shared__ __align__(32) half Bs[BK][BN + 8];
  __shared__ __align__(32) float Cs[BM][BN];
  int warp = threadIdx.x / 32, wr = warp / 2 * 16, wc = warp % 2 * 32;
  int m0 = blockIdx.y * BM, n0 = blockIdx.x * BN;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[2];
  wmma::fill_fragment(acc[0], 0.0f);
  wmma::fill_fragment(acc[1], 0.0f);
  for (int k0 = 0; k0 < K; k0 += BK) {
    for (int i = threadIdx.x; i < BM * BK; i += blockDim.x) {
      int r = i / BK, c = i % BK;
      As[r][c] = (m0 + r < M && k0 + c < K) ? A[(size_t)(m0 + r) * K + k0 + c] : __float2half(0.0f);
    }
    for (int i = threadIdx.x; i < BK * BN; i += blockDim.x) {
      int r = i / BN, c = i % BN;
      Bs[r][c] = (k0 + r < K && n0 + c < N) ? B[(size_t)(k0 + r) * N + n0 + c] : __float2half(0.0f);
    }
    __syncthreads();
    for (int k = 0; k < BK; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
      wmma::load_matrix_sync(a, &As[wr][k], BK + 8);
      for (int j = 0; j < 2; j++) {
        wmma::load_matrix_sync(b, &Bs[k][wc + 16 * j], BN + 8);
        wmma::mma_sync(acc[j], a, b, acc[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 2; j++) wmma::store_matrix_sync(&Cs[wr][wc + 16 * j], acc[j], BN, wmma::mem_row_major);
  __syncthreads();
  for (int i = threadIdx.x; i < BM * BN; i += blockDim.x) {
    int r = i / BN, c = i % BN;
    if (m0 + r < M && n0 + c < N) C[(size_t)(m0 + r) * N + n0 + c] = Cs[r][c];
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  hgemm_any_size<<<dim3((N + BN - 1) / BN, (M + BM - 1) / BM), 256>>>(A, B, C, M, N, K);
}
