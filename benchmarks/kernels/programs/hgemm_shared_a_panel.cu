// The warps share a panel of A and read their own columns of B from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sa[64][72];
  int t = threadIdx.x, r = blockIdx.y * 64, c = blockIdx.x * 128 + t / 32 * 16;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s[4];
  for (int i = 0; i < 4; i++) wmma::fill_fragment(s[i], 0.f);
  for (int p = 0; p < K; p += 64) {
    for (int e = t; e < 1024; e += 256)
      *(int2*)&sa[e / 16][e % 16 * 4] = *(const int2*)&A[(r + e / 16) * K + p + e % 16 * 4];
    __syncthreads();
    for (int k = 0; k < 4; k++) {
      wmma::load_matrix_sync(b, B + (p + k * 16) * N + c, N);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        wmma::load_matrix_sync(a, &sa[i * 16][k * 16], 72);
        wmma::mma_sync(s[i], a, b, s[i]);
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++) wmma::store_matrix_sync(C + (r + i * 16) * N + c, s[i], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 64), 256>>>(A, B, C, N, K);
}
