// B is transposed first. One skewed buffer holds rows of both inputs, and later the block's tile of C.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

#define CHUNK 64
#define PITCH (CHUNK + 16)
#define SHMEM_BYTES (128 * 128 * sizeof(float))

__global__ void transposeHalf(const half* in, half* out, int rows, int cols) {
  __shared__ half tile[32][34];
  for (int j = threadIdx.y; j < 32; j += 8)
    tile[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * cols + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int j = threadIdx.y; j < 32; j += 8)
    out[(blockIdx.x * 32 + j) * rows + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}

__global__ void computeGemm(const half* A, const half* Bt, float* C, int N, int K) {
  extern __shared__ __align__(32) half shmem[][PITCH];
  const int warpId = threadIdx.x / 32, laneId = threadIdx.x % 32;
  const int top = blockIdx.y * 128, left = blockIdx.x * 128;
  const int warpRow = warpId / 2 * 32, warpCol = warpId % 2 * 64;
  // Warps 0 to 3 copy A, and warps 4 to 7 copy B.
  const half* source = warpId < 4 ? A + (top + warpId * 32) * K : Bt + (left + (warpId - 4) * 32) * K;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> c[2][4];
#pragma unroll
  for (int t = 0; t < 8; t++) wmma::fill_fragment(c[t / 4][t % 4], 0.0f);

  for (int k0 = 0; k0 < K; k0 += CHUNK) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int line = i * 4 + laneId / 8;
      ((int4*)shmem[warpId * 32 + line])[laneId % 8] = ((const int4*)(source + line * K + k0))[laneId % 8];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < CHUNK; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> b[4];
#pragma unroll
      for (int i = 0; i < 2; i++) {
        wmma::load_matrix_sync(a, &shmem[warpRow + i * 16][k], PITCH);
#pragma unroll
        for (int j = 0; j < 4; j++) {
          if (i == 0) wmma::load_matrix_sync(b[j], &shmem[128 + warpCol + j * 16][k], PITCH);
          wmma::mma_sync(c[i][j], a, b[j], c[i][j]);
        }
      }
    }
    __syncthreads();
  }

  float* result = (float*)shmem;
#pragma unroll
  for (int t = 0; t < 8; t++)
    wmma::store_matrix_sync(result + (warpRow + t / 4 * 16) * 128 + warpCol + t % 4 * 16, c[t / 4][t % 4],
                            128, wmma::mem_row_major);
  __syncthreads();
#pragma unroll
  for (int i = 0; i < 16; i++) {
    const int line = warpId * 16 + i;
    ((float4*)(C + (top + line) * N + left))[laneId] = ((float4*)(result + line * 128))[laneId];
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  static half* Bt = nullptr;
  static int capacity = 0;
  if (capacity < N * K) {
    cudaFree(Bt);
    capacity = N * K;
    cudaMalloc(&Bt, sizeof(half) * capacity);
  }
  transposeHalf<<<dim3(N / 32, K / 32), dim3(32, 8)>>>(B, Bt, K, N);
  cudaFuncSetAttribute(computeGemm, cudaFuncAttributeMaxDynamicSharedMemorySize, SHMEM_BYTES);
  computeGemm<<<dim3(N / 128, M / 128), 256, SHMEM_BYTES>>>(A, Bt, C, N, K);
}
