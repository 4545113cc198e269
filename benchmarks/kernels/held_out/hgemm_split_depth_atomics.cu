// Two layers of blocks each take half of K, and add their fragments to C atomically through shared memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

constexpr int SPLITS = 2;

__global__ void split_k_wmma(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half As[128][40];
  __shared__ __align__(32) half Bs[32][72];
  __shared__ __align__(32) float scratch[4][256];
  const int tid = threadIdx.x, warp = tid / 32, lane = tid % 32;
  const int m0 = blockIdx.y * 128, n0 = blockIdx.x * 64, depth = K / SPLITS;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[2][4];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++) wmma::fill_fragment(acc[i][j], 0.0f);

  for (int k0 = blockIdx.z * depth; k0 < (blockIdx.z + 1) * depth; k0 += 32) {
    for (int v = tid; v < 512; v += 128)
      *(int4*)&As[v / 4][v % 4 * 8] = *(const int4*)&A[(m0 + v / 4) * K + k0 + v % 4 * 8];
    for (int v = tid; v < 256; v += 128)
      *(int4*)&Bs[v / 8][v % 8 * 8] = *(const int4*)&B[(k0 + v / 8) * N + n0 + v % 8 * 8];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
      for (int i = 0; i < 2; i++) wmma::load_matrix_sync(a[i], &As[warp * 32 + i * 16][k], 40);
#pragma unroll
      for (int j = 0; j < 4; j++) {
        wmma::load_matrix_sync(b, &Bs[k][j * 16], 72);
        for (int i = 0; i < 2; i++) wmma::mma_sync(acc[i][j], a[i], b, acc[i][j]);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 2; i++)
#pragma unroll
    for (int j = 0; j < 4; j++) {
      wmma::store_matrix_sync(scratch[warp], acc[i][j], 16, wmma::mem_row_major);
      __syncwarp();
      for (int e = lane; e < 256; e += 32)
        atomicAdd(&C[(m0 + warp * 32 + i * 16 + e / 16) * N + n0 + j * 16 + e % 16], scratch[warp][e]);
      __syncwarp();
    }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  split_k_wmma<<<dim3(N / 64, M / 128, SPLITS), 128>>>(A, B, C, N, K);
}
