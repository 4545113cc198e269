// Four warps only copy tiles into two buffers, while four others multiply 64x64 outputs each.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

struct alignas(32) Stage {
  half a[128][40];
  half b[32][136];
};

__device__ void produce(Stage& stage, const half* A, const half* B, int N, int K, int t) {
  uint4 a[4], b[4];
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    a[i] = *reinterpret_cast<const uint4*>(A + (i * 32 + t / 4) * K + t % 4 * 8);
    b[i] = *reinterpret_cast<const uint4*>(B + (i * 8 + t / 16) * N + t % 16 * 8);
  }
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    *reinterpret_cast<uint4*>(&stage.a[i * 32 + t / 4][t % 4 * 8]) = a[i];
    *reinterpret_cast<uint4*>(&stage.b[i * 8 + t / 16][t % 16 * 8]) = b[i];
  }
}

__global__ void __launch_bounds__(256)
    specialised(const half* __restrict__ A, const half* __restrict__ B, float* __restrict__ C, int N, int K) {
  __shared__ Stage stages[2];
  const int warp = threadIdx.x / 32, wm = warp / 2 * 64, wn = warp % 2 * 64;
  const bool producer = warp >= 4;
  A += blockIdx.y * 128 * K;
  B += blockIdx.x * 128;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[4][4];
#pragma unroll
  for (int t = 0; t < 16; ++t) wmma::fill_fragment(acc[t / 4][t % 4], 0.f);

  const int tiles = K / 32;
  for (int step = 0; step <= tiles; ++step) {
    if (producer) {
      if (step < tiles) produce(stages[step & 1], A + step * 32, B + step * 32 * N, N, K, threadIdx.x - 128);
    } else if (step > 0) {
      const Stage& stage = stages[(step - 1) & 1];
#pragma unroll
      for (int k = 0; k < 32; k += 16) {
        wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[4];
        wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[4];
#pragma unroll
        for (int i = 0; i < 4; ++i) {
          wmma::load_matrix_sync(a[i], &stage.a[wm + i * 16][k], 40);
          wmma::load_matrix_sync(b[i], &stage.b[k][wn + i * 16], 136);
        }
#pragma unroll
        for (int i = 0; i < 4; ++i)
#pragma unroll
          for (int j = 0; j < 4; ++j) wmma::mma_sync(acc[i][j], a[i], b[j], acc[i][j]);
      }
    }
    __syncthreads();
  }
  if (producer) return;
  C += (blockIdx.y * 128 + wm) * N + blockIdx.x * 128 + wn;
#pragma unroll
  for (int t = 0; t < 16; ++t)
    wmma::store_matrix_sync(C + t / 4 * 16 * N + t % 4 * 16, acc[t / 4][t % 4], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  specialised<<<dim3(N / 128, M / 128), 256>>>(A, B, C, N, K);
}
