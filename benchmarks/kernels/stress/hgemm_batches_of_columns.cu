// The host launches a skinny product for every 32 columns, in which a warp makes two fragments.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void skinny(const half* A, const half* B, float* C, int N, int K) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32 * 16;
  FragA a;
  FragB left, right;
  FragC c0, c1;
  wmma::fill_fragment(c0, 0.f);
  wmma::fill_fragment(c1, 0.f);
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(a, A + row * K + k, K);
    wmma::load_matrix_sync(left, B + k * N, N);
    wmma::load_matrix_sync(right, B + k * N + 16, N);
    wmma::mma_sync(c0, a, left, c0);
    wmma::mma_sync(c1, a, right, c1);
  }
  wmma::store_matrix_sync(C + row * N, c0, N, wmma::mem_row_major);
  wmma::store_matrix_sync(C + row * N + 16, c1, N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  for (int n = 0; n < N; n += 32) skinny<<<M / 32, 64>>>(A, B + n, C + n, N, K);
}
