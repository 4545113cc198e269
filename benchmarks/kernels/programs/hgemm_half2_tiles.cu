// Four warps with 2x2 fragments each, on unpadded 64x64 tiles copied as half2.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void square(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(32) half sa[64][64], sb[64][64];
  int x = threadIdx.x * 2, w = threadIdx.y, wy = w / 2 * 32, wx = w % 2 * 32, row = blockIdx.y * 64,
      col = blockIdx.x * 64;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[2][2];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) wmma::fill_fragment(c[i][j], 0.0f);
  for (int k0 = 0; k0 < K; k0 += 64) {
    for (int r = w; r < 64; r += 4) {
      *(half2*)&sa[r][x] = *(const half2*)&A[(row + r) * K + k0 + x];
      *(half2*)&sb[r][x] = *(const half2*)&B[(k0 + r) * N + col + x];
    }
    __syncthreads();
    for (int k = 0; k < 64; k += 16) {
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(a[i], &sa[wy + 16 * i][k], 64);
        wmma::load_matrix_sync(b[i], &sb[k][wx + 16 * i], 64);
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
  square<<<dim3(N / 64, M / 64), dim3(32, 4)>>>(A, B, C, M, N, K);
}
