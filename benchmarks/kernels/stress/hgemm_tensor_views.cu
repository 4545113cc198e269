// Tiles are gathered through generic tensor views, which divide by run-time extents for each pair.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

using FragA = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using FragB = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;
using FragC = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;

struct View {
  const half* data;
  int inner, innerStride, outerStride;
  __device__ half2 pair(int flat) const {
    return *(const half2*)(data + flat / inner * outerStride + flat % inner * innerStride);
  }
};

__global__ void contract(View a, View b, float* C, int N, int K) {
  __shared__ __align__(32) half As[128][40], Bs[32][72];
  int t = threadIdx.x, w = t / 32, m0 = blockIdx.y * 128, n0 = blockIdx.x * 64;
  FragC c[4];
  for (int j = 0; j < 4; j++) wmma::fill_fragment(c[j], 0.f);
  for (int k0 = 0; k0 < K; k0 += 32) {
    for (int e = 2 * t; e < 128 * 32; e += 2 * blockDim.x)
      *(half2*)&As[e / 32][e % 32] = a.pair((m0 + e / 32) * K + k0 + e % 32);
    for (int e = 2 * t; e < 32 * 64; e += 2 * blockDim.x)
      *(half2*)&Bs[e / 64][e % 64] = b.pair((k0 + e / 64) * N + n0 + e % 64);
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      FragA fa;
      FragB fb;
      wmma::load_matrix_sync(fa, &As[w * 16][k], 40);
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(fb, &Bs[k][j * 16], 72);
        wmma::mma_sync(c[j], fa, fb, c[j]);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 4; j++)
    wmma::store_matrix_sync(C + (m0 + w * 16) * N + n0 + j * 16, c[j], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  contract<<<dim3(N / 64, M / 128), 256>>>(View{A, K, 1, K}, View{B, N, 1, N}, C, N, K);
}
