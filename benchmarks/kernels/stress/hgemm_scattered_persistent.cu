// 48 blocks of 32 warps take 32x32 tiles in a scrambled order, with operands from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void __launch_bounds__(1024)
    workers(const half* A, const half* B, float* C, int N, int K, int tiles) {
  for (int job = blockIdx.x * 32 + threadIdx.y; job < tiles; job += gridDim.x * 32) {
    int tile = job * 7919ll % tiles, row = tile / (N / 32) * 32, col = tile % (N / 32) * 32;
    FragC c[4];
    for (int e = 0; e < 4; e++) wmma::fill_fragment(c[e], 0.f);
#pragma unroll 1
    for (int k = 0; k < K; k += 16) {
      FragA a[2];
      FragB b[2];
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(a[i], A + (row + i * 16) * K + k, K);
        wmma::load_matrix_sync(b[i], B + k * N + col + i * 16, N);
      }
      for (int e = 0; e < 4; e++) wmma::mma_sync(c[e], a[e / 2], b[e % 2], c[e]);
    }
    for (int e = 0; e < 4; e++)
      wmma::store_matrix_sync(C + (row + e / 2 * 16) * N + col + e % 2 * 16, c[e], N, wmma::mem_row_major);
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  workers<<<48, dim3(32, 32)>>>(A, B, C, N, K, M / 32 * (N / 32));
}
