// Sixteen warps per block each make one fragment from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  int r = (blockIdx.x * 4 + threadIdx.x / 32) * 16, c = (blockIdx.y * 4 + threadIdx.y) * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s;
  wmma::fill_fragment(s, 0.f);
  for (int k = 0; k < K; k += 16) {
    wmma::load_matrix_sync(a, A + r * K + k, K);
    wmma::load_matrix_sync(b, B + k * N + c, N);
    wmma::mma_sync(s, a, b, s);
  }
  wmma::store_matrix_sync(C + r * N + c, s, N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(M / 64, N / 64), dim3(128, 4)>>>(A, B, C, N, K);
}
