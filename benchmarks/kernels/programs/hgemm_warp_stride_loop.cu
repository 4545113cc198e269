// A fixed grid of warps strides over a flat list of 16x16 tiles, reading operands from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void wmmaKernel(const half* A, const half* B, float* C, int M, int N, int K) {
  int warps = gridDim.x * blockDim.x / warpSize;
  int tilesN = N / 16;
  for (int t = (blockIdx.x * blockDim.x + threadIdx.x) / warpSize; t < M / 16 * tilesN; t += warps) {
    size_t row = t / tilesN * 16, col = t % tilesN * 16;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> c_frag;
    wmma::fill_fragment(c_frag, 0.0f);
    for (size_t k = 0; k < K; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a_frag;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b_frag;
      wmma::load_matrix_sync(a_frag, A + row * K + k, K);
      wmma::load_matrix_sync(b_frag, B + k * N + col, N);
      wmma::mma_sync(c_frag, a_frag, b_frag, c_frag);
    }
    wmma::store_matrix_sync(C + row * N + col, c_frag, N, wmma::mem_row_major);
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  wmmaKernel<<<1024, 256>>>(A, B, C, M, N, K);
}
