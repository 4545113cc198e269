// A block loads 16 whole rows of A into shared memory once, and its warps then sweep the columns of B.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void sweep(const half* A, const half* B, float* C, int N, int K) {
  extern __shared__ __align__(32) half rows[];
  const int pitch = K + 8, top = blockIdx.x * 16;
  for (int r = threadIdx.y; r < 16; r += blockDim.y)
    for (int k = threadIdx.x * 8; k < K; k += 32 * 8)
      *(float4*)&rows[r * pitch + k] = *(const float4*)&A[(top + r) * K + k];
  __syncthreads();

  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b0, b1;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c0, c1;
  for (int col = threadIdx.y * 32; col < N; col += blockDim.y * 32) {
    wmma::fill_fragment(c0, 0.0f);
    wmma::fill_fragment(c1, 0.0f);
    for (int k = 0; k < K; k += 16) {
      wmma::load_matrix_sync(a, rows + k, pitch);
      wmma::load_matrix_sync(b0, B + k * N + col, N);
      wmma::load_matrix_sync(b1, B + k * N + col + 16, N);
      wmma::mma_sync(c0, a, b0, c0);
      wmma::mma_sync(c1, a, b1, c1);
    }
    wmma::store_matrix_sync(C + top * N + col, c0, N, wmma::mem_row_major);
    wmma::store_matrix_sync(C + top * N + col + 16, c1, N, wmma::mem_row_major);
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  int bytes = 16 * (K + 8) * sizeof(half);
  cudaFuncSetAttribute(sweep, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  sweep<<<M / 16, dim3(32, 16), bytes>>>(A, B, C, N, K);
}
