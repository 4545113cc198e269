// Launch bounds ask for two blocks of eight 64x64 warps per SM, so the accumulators spill.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void __launch_bounds__(256, 2) product(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half As[128][40], Bs[32][264];
  int t = threadIdx.x, wm = t / 128 * 64, wn = t / 32 % 4 * 64, m0 = blockIdx.y * 128, n0 = blockIdx.x * 256;
  FragC c[4][4];
#pragma unroll
  for (int e = 0; e < 16; e++) wmma::fill_fragment(c[e / 4][e % 4], 0.f);
  for (int k0 = 0; k0 < K; k0 += 32) {
    for (int e = t; e < 512; e += 256)
      *(int4*)&As[e / 4][e % 4 * 8] = *(const int4*)&A[(m0 + e / 4) * K + k0 + e % 4 * 8];
    for (int e = t; e < 1024; e += 256)
      *(int4*)&Bs[e / 32][e % 32 * 8] = *(const int4*)&B[(k0 + e / 32) * N + n0 + e % 32 * 8];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      FragB b[4];
#pragma unroll
      for (int j = 0; j < 4; j++) wmma::load_matrix_sync(b[j], &Bs[k][wn + j * 16], 264);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        FragA a;
        wmma::load_matrix_sync(a, &As[wm + i * 16][k], 40);
#pragma unroll
        for (int j = 0; j < 4; j++) wmma::mma_sync(c[i][j], a, b[j], c[i][j]);
      }
    }
    __syncthreads();
  }
  float* out = C + (m0 + wm) * N + n0 + wn;
#pragma unroll
  for (int e = 0; e < 16; e++)
    wmma::store_matrix_sync(out + e / 4 * 16 * N + e % 4 * 16, c[e / 4][e % 4], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 256, M / 128), 256>>>(A, B, C, N, K);
}
