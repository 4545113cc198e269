// Only B is staged, in a padded tile. Each warp reads its own 32 rows of A from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void share_b(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(32) half sb[64][72];
  int t = threadIdx.x, row = blockIdx.y * 256 + t / 32 * 32, col = blockIdx.x * 64;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[2][4];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++) wmma::fill_fragment(c[i][j], 0.0f);
  for (int k0 = 0; k0 < K; k0 += 64) {
    for (int r = t / 8; r < 64; r += 32)
      *(int4*)&sb[r][t % 8 * 8] = *(const int4*)&B[(k0 + r) * N + col + t % 8 * 8];
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      for (int i = 0; i < 2; i++) wmma::load_matrix_sync(a[i], A + (row + 16 * i) * K + k0 + k, K);
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(b, &sb[k][16 * j], 72);
        for (int i = 0; i < 2; i++) wmma::mma_sync(c[i][j], a[i], b, c[i][j]);
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      wmma::store_matrix_sync(C + (row + 16 * i) * N + col + 16 * j, c[i][j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  share_b<<<dim3(N / 64, M / 256), 256>>>(A, B, C, M, N, K);
}
