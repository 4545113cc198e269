// A ring of four thin tiles is filled by asynchronous copies.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sa[4][64][24], sb[4][16][72];
  int t = threadIdx.x, y = t / 64 * 32, x = t / 32 % 2 * 32, r = blockIdx.y * 64, c = blockIdx.x * 64;
  auto fetch = [&](int p) {
    if (p < K / 16) {
      __pipeline_memcpy_async(&sa[p % 4][t / 2][t % 2 * 8], A + (r + t / 2) * K + p * 16 + t % 2 * 8, 16);
      __pipeline_memcpy_async(&sb[p % 4][t / 8][t % 8 * 8], B + (p * 16 + t / 8) * N + c + t % 8 * 8, 16);
    }
    __pipeline_commit();
  };
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s[2][2];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) wmma::fill_fragment(s[i][j], 0.f);
  for (int p = 0; p < 3; p++) fetch(p);
  for (int p = 0; p < K / 16; p++) {
    __pipeline_wait_prior(2);
    __syncthreads();
    fetch(p + 3);
    for (int i = 0; i < 2; i++) {
      wmma::load_matrix_sync(a[i], &sa[p % 4][y + i * 16][0], 24);
      wmma::load_matrix_sync(b[i], &sb[p % 4][0][x + i * 16], 72);
    }
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 2; j++) wmma::mma_sync(s[i][j], a[i], b[j], s[i][j]);
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      wmma::store_matrix_sync(C + (r + y + i * 16) * N + c + x + j * 16, s[i][j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 64, M / 64), 128>>>(A, B, C, N, K);
}
