// Each warp makes 4 by 4 fragments without shared memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  int w = threadIdx.x / 32, r = blockIdx.y * 128 + w / 2 * 64, c = blockIdx.x * 128 + w % 2 * 64;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[4];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[4];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s[4][4];
#pragma unroll
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) wmma::fill_fragment(s[i][j], 0.f);
  for (int k = 0; k < K; k += 16) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      wmma::load_matrix_sync(a[i], A + (r + i * 16) * K + k, K);
      wmma::load_matrix_sync(b[i], B + k * N + c + i * 16, N);
    }
#pragma unroll
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) wmma::mma_sync(s[i][j], a[i], b[j], s[i][j]);
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      wmma::store_matrix_sync(C + (r + i * 16) * N + c + j * 16, s[i][j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 128), 128>>>(A, B, C, N, K);
}
