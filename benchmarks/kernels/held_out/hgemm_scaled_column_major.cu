// A column-major kernel with alpha and beta gets swapped operands, and reads fragments from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

const int WMMA_M = 16, WMMA_N = 16, WMMA_K = 16;

// c = alpha * a * b + beta * c, with two fragments of c per warp, one below the other.
__global__ void gemmColumnMajor(const half* a, const half* b, float* c, int m, int n, int k, float alpha,
                                float beta) {
  int row = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize * 2 * WMMA_M;
  int col = (blockIdx.y * blockDim.y + threadIdx.y) * WMMA_N;
  wmma::fragment<wmma::matrix_a, WMMA_M, WMMA_N, WMMA_K, half, wmma::col_major> a_frag;
  wmma::fragment<wmma::matrix_b, WMMA_M, WMMA_N, WMMA_K, half, wmma::col_major> b_frag;
  wmma::fragment<wmma::accumulator, WMMA_M, WMMA_N, WMMA_K, float> acc_frag[2], c_frag;
  if (col >= n) return;
  wmma::fill_fragment(acc_frag[0], 0.0f);
  wmma::fill_fragment(acc_frag[1], 0.0f);

  for (int i = 0; i < k; i += WMMA_K) {
    wmma::load_matrix_sync(b_frag, b + i + col * k, k);
    for (int f = 0; f < 2; f++) {
      if (row + f * WMMA_M < m) {
        wmma::load_matrix_sync(a_frag, a + row + f * WMMA_M + i * m, m);
        wmma::mma_sync(acc_frag[f], a_frag, b_frag, acc_frag[f]);
      }
    }
  }

  for (int f = 0; f < 2; f++) {
    if (row + f * WMMA_M < m) {
      float* tile = c + row + f * WMMA_M + col * m;
      wmma::load_matrix_sync(c_frag, tile, m, wmma::mem_col_major);
      for (int i = 0; i < c_frag.num_elements; i++)
        c_frag.x[i] = alpha * acc_frag[f].x[i] + beta * c_frag.x[i];
      wmma::store_matrix_sync(tile, c_frag, m, wmma::mem_col_major);
    }
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  gemmColumnMajor<<<dim3((N + 63) / 64, (M + 63) / 64), dim3(64, 4)>>>(B, A, C, N, M, K, 1.0f, 0.0f);
}
