// Each warp reuses a fragment of A across a 16x128 strip, with no shared memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void strip(const half* A, const half* B, float* C, int M, int N, int K) {
  int row = (blockIdx.y * 4 + threadIdx.y) * 16, col = blockIdx.x * 128;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[8];
  for (int j = 0; j < 8; j++) wmma::fill_fragment(c[j], 0.0f);
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(a, A + row * K + k, K);
#pragma unroll
    for (int j = 0; j < 8; j++) {
      wmma::load_matrix_sync(b, B + k * N + col + 16 * j, N);
      wmma::mma_sync(c[j], a, b, c[j]);
    }
  }
  for (int j = 0; j < 8; j++)
    wmma::store_matrix_sync(C + row * N + col + 16 * j, c[j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  strip<<<dim3(N / 128, M / 64), dim3(32, 4)>>>(A, B, C, M, N, K);
}
