// Uses the 32 by 8 fragment shape, four side by side in each warp.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  int r = (blockIdx.y * 4 + threadIdx.y) * 32, c = blockIdx.x * 32;
  wmma::fragment<wmma::matrix_a, 32, 8, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 32, 8, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 32, 8, 16, float> s[4];
  for (int j = 0; j < 4; j++) wmma::fill_fragment(s[j], 0.f);
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(a, A + r * K + k, K);
#pragma unroll
    for (int j = 0; j < 4; j++) {
      wmma::load_matrix_sync(b, B + k * N + c + j * 8, N);
      wmma::mma_sync(s[j], a, b, s[j]);
    }
  }
  for (int j = 0; j < 4; j++) wmma::store_matrix_sync(C + r * N + c + j * 8, s[j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 32, M / 128), dim3(32, 4)>>>(A, B, C, N, K);
}
