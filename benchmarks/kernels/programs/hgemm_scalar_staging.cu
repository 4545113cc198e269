// Sixteen warps share unpadded tiles that are copied one half at a time.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void staged(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(32) half sa[64][16], sb[16][64];
  int t = threadIdx.x, wy = t / 128 * 16, wx = t / 32 % 4 * 16, row = blockIdx.y * 64, col = blockIdx.x * 64;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c;
  wmma::fill_fragment(c, 0.0f);
  for (int k = 0; k < K; k += 16) {
    for (int i = t; i < 1024; i += blockDim.x) {
      sa[i / 16][i % 16] = A[(row + i / 16) * K + k + i % 16];
      sb[i / 64][i % 64] = B[(k + i / 64) * N + col + i % 64];
    }
    __syncthreads();
    wmma::load_matrix_sync(a, &sa[wy][0], 16);
    wmma::load_matrix_sync(b, &sb[0][wx], 64);
    wmma::mma_sync(c, a, b, c);
    __syncthreads();
  }
  wmma::store_matrix_sync(C + (row + wy) * N + col + wx, c, N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  staged<<<dim3(N / 64, M / 64), 512>>>(A, B, C, M, N, K);
}
