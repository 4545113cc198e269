// Blocks of WY x WX warps with FM x FN fragments each. With BK, the operands pass through shared tiles that
// deep, padded by PAD and copied as COPY values; without it they come from global memory. Sizes must fill
// whole tiles.

#include <cuda_fp16.h>
#include <mma.h>

using namespace nvcuda::wmma;

constexpr int kRows = WY * FM * 16, kColumns = WX * FN * 16, kThreads = WY * WX * 32;
using Sums = fragment<accumulator, 16, 16, 16, float>[FM][FN];

__device__ void multiply_step(Sums& sums, const half* a, int a_pitch, const half* b, int b_pitch) {
  fragment<matrix_a, 16, 16, 16, half, row_major> left[FM];
  fragment<matrix_b, 16, 16, 16, half, row_major> right[FN];
  for (int i = 0; i < FM; ++i) load_matrix_sync(left[i], a + 16 * i * a_pitch, a_pitch);
  for (int j = 0; j < FN; ++j) load_matrix_sync(right[j], b + 16 * j, b_pitch);
  for (int i = 0; i < FM; ++i)
    for (int j = 0; j < FN; ++j) mma_sync(sums[i][j], left[i], right[j], sums[i][j]);
}

#ifdef BK
template <int kHeight, int kPitch>
__device__ void stage(half (&tile)[kHeight][kPitch], const half* source, int pitch) {
  constexpr int kWidth = kPitch - PAD, kRun = sizeof(COPY) / sizeof(half);
  for (int i = threadIdx.x * kRun; i < kHeight * kWidth; i += kThreads * kRun)
    *(COPY*)&tile[i / kWidth][i % kWidth] = *(const COPY*)&source[i / kWidth * pitch + i % kWidth];
}
#endif

__global__ void __launch_bounds__(kThreads) multiply(const half* A, const half* B, float* C, int N, int K) {
  const int y = threadIdx.x / 32 / WX * FM * 16, x = threadIdx.x / 32 % WX * FN * 16;
  A += blockIdx.y * kRows * K;
  B += blockIdx.x * kColumns;
  C += (blockIdx.y * kRows + y) * N + blockIdx.x * kColumns + x;
  Sums sums;
  for (int i = 0; i < FM * FN; ++i) fill_fragment(sums[i / FN][i % FN], 0.0f);
#ifdef BK
  __shared__ __align__(32) half tile_a[kRows][BK + PAD], tile_b[BK][kColumns + PAD];
  for (int start = 0; start < K; start += BK) {
    stage(tile_a, A + start, K);
    stage(tile_b, B + start * N, N);
    __syncthreads();
    for (int k = 0; k < BK; k += 16)
      multiply_step(sums, &tile_a[y][k], BK + PAD, &tile_b[k][x], kColumns + PAD);
    __syncthreads();
  }
#else
  for (int k = 0; k < K; k += 16) multiply_step(sums, A + y * K + k, K, B + k * N + x, N);
#endif
  for (int i = 0; i < FM; ++i)
    for (int j = 0; j < FN; ++j) store_matrix_sync(C + 16 * (i * N + j), sums[i][j], N, mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / kColumns, M / kRows), kThreads>>>(A, B, C, N, K);
}
