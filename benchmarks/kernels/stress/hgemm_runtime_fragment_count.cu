// The number of fragments per warp is a kernel argument, so the accumulators live in local memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void strip(const half* A, const half* B, float* C, int N, int K, int count) {
  FragC c[16];
  int row = (blockIdx.y * blockDim.y + threadIdx.y) * 16, col = blockIdx.x * count * 16;
  for (int j = 0; j < count; j++) wmma::fill_fragment(c[j], 0.f);
  for (int k = 0; k < K; k += 32) {
    FragA a0, a1;
    wmma::load_matrix_sync(a0, A + row * K + k, K);
    wmma::load_matrix_sync(a1, A + row * K + k + 16, K);
    for (int j = 0; j < count; j++) {
      FragB b;
      wmma::load_matrix_sync(b, B + k * N + col + j * 16, N);
      wmma::mma_sync(c[j], a0, b, c[j]);
      wmma::load_matrix_sync(b, B + (k + 16) * N + col + j * 16, N);
      wmma::mma_sync(c[j], a1, b, c[j]);
    }
  }
  for (int j = 0; j < count; j++)
    wmma::store_matrix_sync(C + row * N + col + j * 16, c[j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  const int count = 4;
  strip<<<dim3(N / (16 * count), M / 128), dim3(32, 8)>>>(A, B, C, N, K, count);
}
