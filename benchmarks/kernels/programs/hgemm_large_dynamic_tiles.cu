// Sixteen warps share 256x128 tiles, 64 deep, in two asynchronous buffers of opt-in dynamic shared memory.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

constexpr int LDA = 64 + 8, LDB = 128 + 8, STAGE = 256 * LDA + 64 * LDB;

template <int ROWS, int COLS, int LD>
__device__ __forceinline__ void copy_tile(half* dst, const half* src, int stride) {
#pragma unroll
  for (int pass = 0; pass < ROWS * COLS / 4096; pass++) {
    const int e = pass * 4096 + threadIdx.x * 8;
    __pipeline_memcpy_async(dst + e / COLS * LD + e % COLS, src + e / COLS * stride + e % COLS, 16);
  }
}

__global__ void __launch_bounds__(512)
    big_tiles(const half* __restrict__ A, const half* __restrict__ B, float* __restrict__ C, int N, int K) {
  extern __shared__ __align__(128) half smem[];
  const int wm = threadIdx.x / 128 * 64, wn = threadIdx.x / 32 % 4 * 32;
  A += (size_t)blockIdx.y * 256 * K;
  B += blockIdx.x * 128;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[4][2];
#pragma unroll
  for (int i = 0; i < 8; i++) wmma::fill_fragment(acc[i / 2][i % 2], 0.f);
  copy_tile<256, 64, LDA>(smem, A, K);
  copy_tile<64, 128, LDB>(smem + 256 * LDA, B, N);
  __pipeline_commit();
  for (int k0 = 0, cur = 0; k0 < K; k0 += 64, cur ^= 1) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (k0 + 64 < K) {
      half* next = smem + (cur ^ 1) * STAGE;
      copy_tile<256, 64, LDA>(next, A + k0 + 64, K);
      copy_tile<64, 128, LDB>(next + 256 * LDA, B + (k0 + 64) * N, N);
      __pipeline_commit();
    }
    const half *sa = smem + cur * STAGE, *sb = sa + 256 * LDA;
#pragma unroll
    for (int k = 0; k < 64; k += 16) {
      wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a;
      wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
      wmma::load_matrix_sync(b[0], sb + k * LDB + wn, LDB);
      wmma::load_matrix_sync(b[1], sb + k * LDB + wn + 16, LDB);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        wmma::load_matrix_sync(a, sa + (wm + i * 16) * LDA + k, LDA);
        wmma::mma_sync(acc[i][0], a, b[0], acc[i][0]);
        wmma::mma_sync(acc[i][1], a, b[1], acc[i][1]);
      }
    }
  }
  C += (size_t)(blockIdx.y * 256 + wm) * N + blockIdx.x * 128 + wn;
#pragma unroll
  for (int i = 0; i < 8; i++)
    wmma::store_matrix_sync(C + i / 2 * 16 * N + i % 2 * 16, acc[i / 2][i % 2], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  const int bytes = 2 * STAGE * sizeof(half);
  cudaFuncSetAttribute(big_tiles, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  big_tiles<<<dim3(N / 128, M / 256), 512, bytes>>>(A, B, C, N, K);
}
