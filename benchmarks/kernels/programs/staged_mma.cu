// Blocks of WY x WX warps with FM x FN tiles of 16 x 16 each, through shared tiles that are BK deep and
// padded by PAD. Sizes must fill whole tiles.
//   STAGES   0 copies through registers; more is the number of buffers that cp.async fills
//   WMMA     uses fragments, and not ldmatrix with mma.sync
//   SWIZZLE  permutes the 16-byte pieces of each row, in place of padding
//   GROUP    blocks go down this many rows of tiles before they move across

#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <mma.h>

#ifndef GROUP
#define GROUP 1
#endif

constexpr int kRows = WY * FM * 16, kColumns = WX * FN * 16, kThreads = WY * WX * 32;
constexpr int kBuffers = STAGES > 0 ? STAGES : 1;

template <int kPitch>
__device__ int swizzled(int row, int column) {
#ifdef SWIZZLE
  return column ^ (kPitch < 64 ? row * kPitch / 64 % (kPitch / 8) : row % 8) * 8;
#else
  return column;
#endif
}

struct Stage {
  half a[kRows][BK + PAD];
  half b[BK][kColumns + PAD];
};

template <int kHeight, int kPitch>
__device__ void copy_tile(half (&tile)[kHeight][kPitch], const half* source, int pitch) {
  constexpr int kWidth = kPitch - PAD;
#pragma unroll
  for (int turn = 0; turn < (kHeight * kWidth / 8 + kThreads - 1) / kThreads; ++turn) {
    const int i = (turn * kThreads + threadIdx.x) * 8;
    if (kHeight * kWidth % (8 * kThreads) != 0 && i >= kHeight * kWidth) break;
    half* to = &tile[i / kWidth][swizzled<kPitch>(i / kWidth, i % kWidth)];
    const half* from = &source[i / kWidth * pitch + i % kWidth];
    if (STAGES == 0) *(uint4*)to = *(const uint4*)from;
    if (STAGES > 0) __pipeline_memcpy_async(to, from, 16);
  }
}

#ifdef WMMA
namespace wmma = nvcuda::wmma;
using Sum = wmma::fragment<wmma::accumulator, 16, 16, 16, float>;
using Left = wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major>;
using Right = wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major>;

template <class Fragment, int kPitch>
__device__ void load(Fragment& fragment, const half (*tile)[kPitch], int row, int column) {
  wmma::load_matrix_sync(fragment, &tile[row][column], kPitch);
}
__device__ void add_product(Sum& sum, const Left& a, const Right& b) { wmma::mma_sync(sum, a, b, sum); }
__device__ void store(float* to, const Sum& sum, int pitch) {
  wmma::store_matrix_sync(to, sum, pitch, wmma::mem_row_major);
}
#else
struct Sum {
  float x[8];
};
template <bool kTransposed>
struct Operand {
  unsigned x[4];
};
using Left = Operand<false>;
using Right = Operand<true>;

template <bool kTransposed, int kPitch>
__device__ void load(Operand<kTransposed>& to, const half (*tile)[kPitch], int row, int column) {
  row += threadIdx.x % 16;
  const unsigned address =
      __cvta_generic_to_shared(&tile[row][swizzled<kPitch>(row, column + threadIdx.x / 16 % 2 * 8)]);
  if (kTransposed) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to.x[0]), "=r"(to.x[1]), "=r"(to.x[2]), "=r"(to.x[3])
                 : "r"(address));
  } else {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(to.x[0]), "=r"(to.x[1]), "=r"(to.x[2]), "=r"(to.x[3])
                 : "r"(address));
  }
}
__device__ void add_product(Sum& sum, const Left& a, const Right& b) {
  for (int side = 0; side < 2; ++side) {
    float* d = sum.x + 4 * side;
    asm volatile(
        "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
        "{%0,%1,%2,%3};"
        : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
        : "r"(a.x[0]), "r"(a.x[1]), "r"(a.x[2]), "r"(a.x[3]), "r"(b.x[2 * side]), "r"(b.x[2 * side + 1]));
  }
}
__device__ void store(float* to, const Sum& sum, int pitch) {
  to += threadIdx.x % 32 / 4 * pitch + threadIdx.x % 4 * 2;
  for (int i = 0; i < 4; ++i) *(float2*)&to[i % 2 * 8 * pitch + i / 2 * 8] = {sum.x[2 * i], sum.x[2 * i + 1]};
}
#endif

__global__ void __launch_bounds__(kThreads) multiply(const half* A, const half* B, float* C, int N, int K) {
  extern __shared__ __align__(32) char memory[];
  Stage* stages = (Stage*)memory;
  const int top = (blockIdx.y * GROUP + blockIdx.x % GROUP) * kRows, left = blockIdx.x / GROUP * kColumns;
  const int y = threadIdx.x / 32 / WX * FM * 16, x = threadIdx.x / 32 % WX * FN * 16;
  const auto fill = [&](int step) {
    if (step * BK < K) {
      copy_tile(stages[step % kBuffers].a, A + top * K + step * BK, K);
      copy_tile(stages[step % kBuffers].b, B + step * BK * N + left, N);
    }
    if (STAGES > 0) __pipeline_commit();
  };

  Sum sums[FM][FN];
  for (int i = 0; i < FM * FN * 8; ++i) sums[i / 8 / FN][i / 8 % FN].x[i % 8] = 0;
  for (int step = 0; step < kBuffers - 1; ++step) fill(step);
  for (int step = 0; step * BK < K; ++step) {
    if (kBuffers == 1) fill(step);
    if (STAGES > 0) __pipeline_wait_prior(kBuffers > 1 ? kBuffers - 2 : 0);
    __syncthreads();
    if (kBuffers > 1) fill(step + kBuffers - 1);
    const Stage& stage = stages[step % kBuffers];
#pragma unroll
    for (int k = 0; k < BK; k += 16) {
      Left a[FM];
      Right b[FN];
      for (int i = 0; i < FM; ++i) load(a[i], stage.a, y + 16 * i, k);
      for (int j = 0; j < FN; ++j) load(b[j], stage.b, k, x + 16 * j);
      for (int i = 0; i < FM * FN; ++i) add_product(sums[i / FN][i % FN], a[i / FN], b[i % FN]);
    }
    if (kBuffers == 1) __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < FM * FN; ++i)
    store(C + (top + y + i / FN * 16) * N + left + x + i % FN * 16, sums[i / FN][i % FN], N);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  constexpr int kBytes = kBuffers * sizeof(Stage);
  const int group = GROUP;
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, kBytes);
  multiply<<<dim3(N / kColumns * group, M / kRows / group), kThreads, kBytes>>>(A, B, C, N, K);
}
