// A 256x32 tile of C lives in shared memory, and is loaded and stored around every two wmma steps.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void product(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) float Cs[256][32];
  __shared__ __align__(32) half Bs[32][32];
  int t = threadIdx.x, m0 = blockIdx.y * 256, n0 = blockIdx.x * 32;
  for (int e = t; e < 256 * 32; e += 128) Cs[e / 32][e % 32] = 0.f;
  for (int k = 0; k < K; k += 32) {
    *(uint4*)&Bs[t / 4][t % 4 * 8] = *(const uint4*)&B[(k + t / 4) * N + n0 + t % 4 * 8];
    __syncthreads();
    for (int r = t / 32 * 16; r < 256; r += 64) {
      FragA a[2];
      for (int s = 0; s < 2; s++) wmma::load_matrix_sync(a[s], A + (m0 + r) * K + k + s * 16, K);
      for (int n = 0; n < 32; n += 16) {
        FragB b;
        FragC c;
        wmma::load_matrix_sync(c, &Cs[r][n], 32, wmma::mem_row_major);
        for (int s = 0; s < 2; s++) {
          wmma::load_matrix_sync(b, &Bs[s * 16][n], 32);
          wmma::mma_sync(c, a[s], b, c);
        }
        wmma::store_matrix_sync(&Cs[r][n], c, 32, wmma::mem_row_major);
      }
    }
    __syncthreads();
  }
  for (int e = t; e < 256 * 32; e += 128) C[(m0 + e / 32) * N + n0 + e % 32] = Cs[e / 32][e % 32];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 32, M / 256), 128>>>(A, B, C, N, K);
}
