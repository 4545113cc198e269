// K is the outer loop: a warp keeps four fragments of A and sweeps 256 columns, updating C in memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void sweep(const half* A, const half* B, float* C, int N, int K) {
  int row = (blockIdx.y * 4 + threadIdx.y) * 16, n0 = blockIdx.x * 256;
  for (int k = 0; k < K; k += 64) {
    FragA a[4];
#pragma unroll
    for (int s = 0; s < 4; s++) wmma::load_matrix_sync(a[s], A + row * K + k + s * 16, K);
    for (int n = n0; n < n0 + 256; n += 16) {
      FragC c;
      if (k == 0)
        wmma::fill_fragment(c, 0.f);
      else
        wmma::load_matrix_sync(c, C + row * N + n, N, wmma::mem_row_major);
#pragma unroll
      for (int s = 0; s < 4; s++) {
        FragB b;
        wmma::load_matrix_sync(b, B + (k + s * 16) * N + n, N);
        wmma::mma_sync(c, a[s], b, c);
      }
      wmma::store_matrix_sync(C + row * N + n, c, N, wmma::mem_row_major);
    }
    __syncwarp();
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  sweep<<<dim3(N / 256, M / 64), dim3(32, 4)>>>(A, B, C, N, K);
}
