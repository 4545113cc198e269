// One launch per 512 of K. Each warp loads two fragments of C, adds to them and stores them again.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

#define CHUNK 512

__global__ void accumulate(const half* A, const half* B, float* C, int M, int N, int K, int begin) {
  int row = (blockIdx.y * 2 + threadIdx.y) * 32;
  int col = (blockIdx.x * 4 + threadIdx.x / 32) * 16;
  if (row >= M || col >= N) return;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a0, a1;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c0, c1;
  wmma::load_matrix_sync(c0, C + row * N + col, N, wmma::mem_row_major);
  wmma::load_matrix_sync(c1, C + (row + 16) * N + col, N, wmma::mem_row_major);
  for (int k = begin; k < begin + CHUNK && k < K; k += 16) {
    wmma::load_matrix_sync(b, B + k * N + col, N);
    wmma::load_matrix_sync(a0, A + row * K + k, K);
    wmma::load_matrix_sync(a1, A + (row + 16) * K + k, K);
    wmma::mma_sync(c0, a0, b, c0);
    wmma::mma_sync(c1, a1, b, c1);
  }
  wmma::store_matrix_sync(C + row * N + col, c0, N, wmma::mem_row_major);
  wmma::store_matrix_sync(C + (row + 16) * N + col, c1, N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, (size_t)M * N * sizeof(float));
  dim3 grid((N + 63) / 64, (M + 63) / 64);
  for (int k = 0; k < K; k += CHUNK) accumulate<<<grid, dim3(128, 2)>>>(A, B, C, M, N, K, k);
}
