// Uses the 8 by 32 fragment shape, four stacked in each warp, on padded tiles 128 deep.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

const int DEPTH = 128;

__global__ void flatFragments(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half tileA[64][DEPTH + 16];
  __shared__ __align__(32) half tileB[DEPTH][64 + 16];
  const int id = (threadIdx.z * 2 + threadIdx.y) * 32 + threadIdx.x;
  const int top = blockIdx.x * 64, left = blockIdx.y * 64;
  const int warpRow = threadIdx.z * 32, warpCol = threadIdx.y * 32;
  wmma::fragment<wmma::matrix_a, 8, 32, 16, half, wmma::row_major> fragA;
  wmma::fragment<wmma::matrix_b, 8, 32, 16, half, wmma::row_major> fragB;
  wmma::fragment<wmma::accumulator, 8, 32, 16, float> fragC[4];
  for (int f = 0; f < 4; f++) wmma::fill_fragment(fragC[f], 0.0f);
  for (int step = 0; step < K / DEPTH; step++) {
    for (int v = id; v < 1024; v += 128) {
      reinterpret_cast<float4*>(tileA[v / 16])[v % 16] =
          reinterpret_cast<const float4*>(A + (top + v / 16) * K + step * DEPTH)[v % 16];
      reinterpret_cast<float4*>(tileB[v / 8])[v % 8] =
          reinterpret_cast<const float4*>(B + (step * DEPTH + v / 8) * N + left)[v % 8];
    }
    __syncthreads();
    for (int k = 0; k < DEPTH; k += 16) {
      wmma::load_matrix_sync(fragB, &tileB[k][warpCol], 64 + 16);
      for (int f = 0; f < 4; f++) {
        wmma::load_matrix_sync(fragA, &tileA[warpRow + 8 * f][k], DEPTH + 16);
        wmma::mma_sync(fragC[f], fragA, fragB, fragC[f]);
      }
    }
    __syncthreads();
  }
  for (int f = 0; f < 4; f++)
    wmma::store_matrix_sync(C + (top + warpRow + 8 * f) * N + left + warpCol, fragC[f], N,
                            wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  flatFragments<<<dim3(M / 64, N / 64), dim3(32, 2, 2)>>>(A, B, C, N, K);
}
