// Four warps share 32 by 32 tiles without padding, and make one fragment each.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sa[32][32], sb[32][32];
  int t = threadIdx.x, y = t / 64 * 16, x = t / 32 % 2 * 16, r = blockIdx.y * 32, c = blockIdx.x * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s;
  wmma::fill_fragment(s, 0.f);
  for (int p = 0; p < K; p += 32) {
    *(int4*)&sa[t / 4][t % 4 * 8] = *(const int4*)&A[(r + t / 4) * K + p + t % 4 * 8];
    *(int4*)&sb[t / 4][t % 4 * 8] = *(const int4*)&B[(p + t / 4) * N + c + t % 4 * 8];
    __syncthreads();
    for (int k = 0; k < 2; k++) {
      wmma::load_matrix_sync(a, &sa[y][k * 16], 32);
      wmma::load_matrix_sync(b, &sb[k * 16][x], 32);
      wmma::mma_sync(s, a, b, s);
    }
    __syncthreads();
  }
  wmma::store_matrix_sync(C + (r + y) * N + c + x, s, N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 32, M / 32), 128>>>(A, B, C, N, K);
}
