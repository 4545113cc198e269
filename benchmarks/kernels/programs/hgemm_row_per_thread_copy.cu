// Each of 256 threads copies one 32-byte run of A or B into thin unpadded tiles, for 64x32 outputs per warp.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void kernel(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sA[128][16];
  __shared__ __align__(32) half sB[16][128];
  int t = threadIdx.x, wy = t / 128 * 64, wx = t / 32 % 4 * 32;
  int by = blockIdx.y * 128, bx = blockIdx.x * 128;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[4];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[4][2];
  for (int i = 0; i < 8; i++) wmma::fill_fragment(c[i / 2][i % 2], 0.0f);
  for (int k = 0; k < K; k += 16) {
    const int4* from;
    int4* to;
    if (t < 128) {
      from = (const int4*)(A + (by + t) * K + k);
      to = (int4*)sA[t];
    } else {
      from = (const int4*)(B + (k + t / 8 - 16) * N + bx + t % 8 * 16);
      to = (int4*)&sB[t / 8 - 16][t % 8 * 16];
    }
    to[0] = from[0];
    to[1] = from[1];
    __syncthreads();
    for (int i = 0; i < 4; i++) wmma::load_matrix_sync(a[i], sA[wy + i * 16], 16);
    for (int j = 0; j < 2; j++) wmma::load_matrix_sync(b[j], &sB[0][wx + j * 16], 128);
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 2; j++) wmma::mma_sync(c[i][j], a[i], b[j], c[i][j]);
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 2; j++)
      wmma::store_matrix_sync(C + (by + wy + i * 16) * N + bx + wx + j * 16, c[i][j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  kernel<<<dim3(N / 128, M / 128), 256>>>(A, B, C, N, K);
}
