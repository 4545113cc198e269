// Neighbouring threads copy single halves down the columns of unpadded 64x64 tiles for wmma.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void product(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half As[64][64], Bs[64][64];
  int x = threadIdx.x, y = threadIdx.y, w = (y * 64 + x) / 32, m0 = blockIdx.x * 64, n0 = blockIdx.y * 64;
  FragC c[2];
  for (int i = 0; i < 2; i++) wmma::fill_fragment(c[i], 0.f);
  for (int k0 = 0; k0 < K; k0 += 64) {
    for (int j = y; j < 64; j += 4) {
      As[x][j] = A[(m0 + x) * K + k0 + j];
      Bs[x][j] = B[(k0 + x) * N + n0 + j];
    }
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      FragA a;
      FragB b;
      wmma::load_matrix_sync(b, &Bs[k][w % 4 * 16], 64);
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(a, &As[w / 4 * 32 + i * 16][k], 64);
        wmma::mma_sync(c[i], a, b, c[i]);
      }
    }
    __syncthreads();
  }
  float* out = C + (m0 + w / 4 * 32) * N + n0 + w % 4 * 16;
  for (int i = 0; i < 2; i++) wmma::store_matrix_sync(out + i * 16 * N, c[i], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(M / 64, N / 64), dim3(64, 4)>>>(A, B, C, N, K);
}
