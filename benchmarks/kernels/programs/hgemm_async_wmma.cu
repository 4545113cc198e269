// 64x128 padded tiles, double-buffered with asynchronous copies, and 32x32 outputs per warp.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void buffered(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(32) half sa[2][64][40], sb[2][32][136];
  int t = threadIdx.x, wy = t / 128 * 32, wx = t / 32 % 4 * 32, row = blockIdx.y * 64, col = blockIdx.x * 128;
  auto fetch = [&](int s, int k) {
    __pipeline_memcpy_async(&sa[s][t / 4][t % 4 * 8], &A[(row + t / 4) * K + k + t % 4 * 8], 16);
    for (int r = t / 16; r < 32; r += 16)
      __pipeline_memcpy_async(&sb[s][r][t % 16 * 8], &B[(k + r) * N + col + t % 16 * 8], 16);
  };
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[2][2];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) wmma::fill_fragment(c[i][j], 0.0f);
  fetch(0, 0);
  __pipeline_commit();
  for (int k0 = 0, s = 0; k0 < K; k0 += 32, s ^= 1) {
    if (k0 + 32 < K) fetch(s ^ 1, k0 + 32);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(a[i], &sa[s][wy + 16 * i][k], 40);
        wmma::load_matrix_sync(b[i], &sb[s][k][wx + 16 * i], 136);
      }
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) wmma::mma_sync(c[i][j], a[i], b[j], c[i][j]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      wmma::store_matrix_sync(C + (row + wy + 16 * i) * N + col + wx + 16 * j, c[i][j], N,
                              wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  buffered<<<dim3(N / 128, M / 64), 256>>>(A, B, C, M, N, K);
}
