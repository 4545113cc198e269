// B is turned while it is copied to shared memory and read as column-major, with 16x64 outputs per warp.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

#define LD 40

__global__ void tc_gemm(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half a_tile[128 * LD];
  __shared__ __align__(32) half b_tile[64 * LD];
  int tid = threadIdx.x, wid = tid / 32;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[4];
#pragma unroll
  for (int j = 0; j < 4; j++) wmma::fill_fragment(acc[j], 0.f);
  for (int kk = 0; kk < K; kk += 32) {
    for (int r = tid / 8; r < 128; r += 32)
      *(uint2*)&a_tile[r * LD + tid % 8 * 4] =
          *(const uint2*)&A[(blockIdx.y * 128 + r) * K + kk + tid % 8 * 4];
    for (int k = wid; k < 32; k += 8) {
      half2 pair = *(const half2*)&B[(kk + k) * N + blockIdx.x * 64 + tid % 32 * 2];
      b_tile[(tid % 32 * 2) * LD + k] = __low2half(pair);
      b_tile[(tid % 32 * 2 + 1) * LD + k] = __high2half(pair);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> fb;
      wmma::load_matrix_sync(fa, a_tile + wid * 16 * LD + k, LD);
#pragma unroll
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(fb, b_tile + j * 16 * LD + k, LD);
        wmma::mma_sync(acc[j], fa, fb, acc[j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int j = 0; j < 4; j++)
    wmma::store_matrix_sync(C + (blockIdx.y * 128 + wid * 16) * N + blockIdx.x * 64 + j * 16, acc[j], N,
                            wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  tc_gemm<<<dim3(N / 64, M / 128), 256>>>(A, B, C, N, K);
}
