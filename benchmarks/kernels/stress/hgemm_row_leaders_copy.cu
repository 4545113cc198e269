// The first lane of each warp copies the warp's share of the tiles, while the other lanes wait.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

__global__ void product(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half As[64][16], Bs[16][64];
  int w = threadIdx.y, m0 = blockIdx.y * 64, n0 = blockIdx.x * 64;
  FragC c[2];
  for (int j = 0; j < 2; j++) wmma::fill_fragment(c[j], 0.f);
  for (int k = 0; k < K; k += 16) {
    if (threadIdx.x == 0) {
      for (int r = w * 8; r < w * 8 + 8; r++)
        for (int v = 0; v < 2; v++) ((uint4*)As[r])[v] = ((const uint4*)(A + (m0 + r) * K + k))[v];
      for (int r = w * 2; r < w * 2 + 2; r++)
        for (int v = 0; v < 8; v++) ((uint4*)Bs[r])[v] = ((const uint4*)(B + (k + r) * N + n0))[v];
    }
    __syncthreads();
    FragA a;
    FragB b;
    wmma::load_matrix_sync(a, As[w / 2 * 16], 16);
    for (int j = 0; j < 2; j++) {
      wmma::load_matrix_sync(b, &Bs[0][w % 2 * 32 + j * 16], 64);
      wmma::mma_sync(c[j], a, b, c[j]);
    }
    __syncthreads();
  }
  float* out = C + (m0 + w / 2 * 16) * N + n0 + w % 2 * 32;
  for (int j = 0; j < 2; j++) wmma::store_matrix_sync(out + j * 16, c[j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 64), dim3(32, 8)>>>(A, B, C, N, K);
}
