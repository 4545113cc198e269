// Tiles are stored fragment by fragment. Each is summed from zero, then added to the total in plain floats.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

typedef wmma::fragment<wmma::accumulator, 16, 16, 16, float> Accumulator;

// Copies a 64x64 tile into 4x4 contiguous fragments.
__device__ void loadTile(half (*tile)[4][256], const half* source, int ld) {
  for (int i = threadIdx.x; i < 64 * 16; i += blockDim.x) {
    int r = i / 16, c = i % 16 * 4;
    *(float2*)&tile[r / 16][c / 16][r % 16 * 16 + c % 16] = *(const float2*)&source[r * ld + c];
  }
}

__global__ void accurateGemm(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half tileA[4][4][256];
  __shared__ __align__(32) half tileB[4][4][256];
  int warp = threadIdx.x / 32, i = warp / 2, j0 = warp % 2 * 2;
  Accumulator total[2];
  for (int j = 0; j < 2; j++) wmma::fill_fragment(total[j], 0.0f);

  for (int k0 = 0; k0 < K; k0 += 64) {
    loadTile(tileA, A + blockIdx.y * 64 * K + k0, K);
    loadTile(tileB, B + k0 * N + blockIdx.x * 64, N);
    __syncthreads();
    wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[4];
    for (int k = 0; k < 4; k++) wmma::load_matrix_sync(a[k], tileA[i][k], 16);
#pragma unroll
    for (int j = 0; j < 2; j++) {
      Accumulator part;
      wmma::fill_fragment(part, 0.0f);
      for (int k = 0; k < 4; k++) {
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b;
        wmma::load_matrix_sync(b, tileB[k][j0 + j], 16);
        wmma::mma_sync(part, a[k], b, part);
      }
      for (int e = 0; e < part.num_elements; e++) total[j].x[e] += part.x[e];
    }
    __syncthreads();
  }
  for (int j = 0; j < 2; j++)
    wmma::store_matrix_sync(C + (blockIdx.y * 64 + i * 16) * N + blockIdx.x * 64 + (j0 + j) * 16, total[j], N,
                            wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  accurateGemm<<<dim3(N / 64, M / 64), 256>>>(A, B, C, N, K);
}
