// 128x128 padded tiles in two buffers. The next tiles wait in registers while the warps multiply.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void prefetch(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(32) half sa[2][128][24], sb[2][16][136];
  int t = threadIdx.x, wy = t / 128 * 64, wx = t / 32 % 4 * 32;
  A += (blockIdx.y * 128 + t / 2) * K + t % 2 * 8;
  B += t / 16 * N + blockIdx.x * 128 + t % 16 * 8;
  C += (blockIdx.y * 128 + wy) * N + blockIdx.x * 128 + wx;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[4][2];
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 2; j++) wmma::fill_fragment(c[i][j], 0.0f);
  int4 na = *(const int4*)A, nb = *(const int4*)B;
  for (int k = 16, s = 0; k <= K; k += 16, s ^= 1) {
    *(int4*)&sa[s][t / 2][t % 2 * 8] = na;
    *(int4*)&sb[s][t / 16][t % 16 * 8] = nb;
    __syncthreads();
    if (k < K) {
      na = *(const int4*)(A + k);
      nb = *(const int4*)(B + k * N);
    }
    for (int j = 0; j < 2; j++) wmma::load_matrix_sync(b[j], &sb[s][0][wx + 16 * j], 136);
    for (int i = 0; i < 4; i++) {
      wmma::load_matrix_sync(a, &sa[s][wy + 16 * i][0], 24);
      for (int j = 0; j < 2; j++) wmma::mma_sync(c[i][j], a, b[j], c[i][j]);
    }
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 2; j++)
      wmma::store_matrix_sync(C + 16 * i * N + 16 * j, c[i][j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  prefetch<<<dim3(N / 128, M / 128), 256>>>(A, B, C, M, N, K);
}
