// Padded tiles 64 deep, with 2 by 4 fragments per warp.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sa[128][72], sb[64][136];
  int t = threadIdx.x, y = t / 64 * 32, x = t / 32 % 2 * 64, r = blockIdx.y * 128, c = blockIdx.x * 128;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s[2][4];
#pragma unroll
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++) wmma::fill_fragment(s[i][j], 0.f);
  for (int p = 0; p < K; p += 64) {
    for (int i = 0; i < 4; i++) {
      int e = t + i * 256;
      *(int4*)&sa[e / 8][e % 8 * 8] = *(const int4*)&A[(r + e / 8) * K + p + e % 8 * 8];
      *(int4*)&sb[e / 16][e % 16 * 8] = *(const int4*)&B[(p + e / 16) * N + c + e % 16 * 8];
    }
    __syncthreads();
    for (int k = 0; k < 4; k++) {
      for (int i = 0; i < 2; i++) wmma::load_matrix_sync(a[i], &sa[y + i * 16][k * 16], 72);
#pragma unroll
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(b, &sb[k * 16][x + j * 16], 136);
        for (int i = 0; i < 2; i++) wmma::mma_sync(s[i][j], a[i], b, s[i][j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      wmma::store_matrix_sync(C + (r + y + i * 16) * N + c + x + j * 16, s[i][j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 128), 256>>>(A, B, C, N, K);
}
