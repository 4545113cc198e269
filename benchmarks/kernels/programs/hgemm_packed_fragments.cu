// Both inputs are repacked into contiguous 16x16 tiles, which warps then load 2 by 4 from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void pack(const half* src, half* dst, int cols) {
  int tile = blockIdx.y * gridDim.x + blockIdx.x;
  dst[tile * 256 + threadIdx.y * 16 + threadIdx.x] =
      src[(blockIdx.y * 16 + threadIdx.y) * cols + blockIdx.x * 16 + threadIdx.x];
}

__global__ void multiplyPacked(const half* A, const half* B, float* C, int tilesN, int tilesK) {
  int ti = (blockIdx.y * 4 + threadIdx.y) * 2, tj = blockIdx.x * 4;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[2][4];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++) wmma::fill_fragment(c[i][j], 0);
  for (int tk = 0; tk < tilesK; tk++) {
    for (int i = 0; i < 2; i++) wmma::load_matrix_sync(a[i], A + ((ti + i) * tilesK + tk) * 256, 16);
    for (int j = 0; j < 4; j++) {
      wmma::load_matrix_sync(b, B + (tk * tilesN + tj + j) * 256, 16);
      for (int i = 0; i < 2; i++) wmma::mma_sync(c[i][j], a[i], b, c[i][j]);
    }
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      wmma::store_matrix_sync(C + (ti + i) * 256 * tilesN + (tj + j) * 16, c[i][j], tilesN * 16,
                              wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  static half *packedA, *packedB;
  if (packedA == nullptr) {
    cudaMalloc(&packedA, sizeof(half) * M * K);
    cudaMalloc(&packedB, sizeof(half) * K * N);
  }
  pack<<<dim3(K / 16, M / 16), dim3(16, 16)>>>(A, packedA, K);
  pack<<<dim3(N / 16, K / 16), dim3(16, 16)>>>(B, packedB, N);
  multiplyPacked<<<dim3(N / 64, M / 128), dim3(32, 4)>>>(packedA, packedB, C, N / 16, K / 16);
}
