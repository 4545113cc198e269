// Each warp copies its operands to its own shared tiles, so no block barrier is needed.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sa[4][256], sb[4][256];
  int l = threadIdx.x, w = threadIdx.y, r = blockIdx.y * 16, c = (blockIdx.x * 4 + w) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s;
  wmma::fill_fragment(s, 0.f);
  for (int k = 0; k < K; k += 16) {
    for (int e = l; e < 256; e += 32) {
      sa[w][e] = A[(r + e / 16) * K + k + e % 16];
      sb[w][e] = B[(k + e / 16) * N + c + e % 16];
    }
    __syncwarp();
    wmma::load_matrix_sync(a, sa[w], 16);
    wmma::load_matrix_sync(b, sb[w], 16);
    wmma::mma_sync(s, a, b, s);
    __syncwarp();
  }
  wmma::store_matrix_sync(C + r * N + c, s, N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 64, M / 16), dim3(32, 4)>>>(A, B, C, N, K);
}
