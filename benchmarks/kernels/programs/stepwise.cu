// A product with EACH x EACH results for each of 16 x 16 threads, as a student first writes it. Each macro
// applies one piece of warpgrade's advice.
//   RUN_A, RUN_B   a thread's elements lie in runs of this many, with its neighbours' in between
//   TURNED         the tile of A is stored transposed, with longer rows
//   PAD            only makes its rows longer
//   WIDE           copies 16 bytes at once, where the sizes allow it
//   COUNTED        the copying loop counts to a constant, and is unrolled
//   UNROLLED       so is the loop over the tile's depth
//   BLOCKS         for __launch_bounds__

#ifndef RUN_A
#define RUN_A EACH
#endif
#ifndef RUN_B
#define RUN_B EACH
#endif
#ifndef PAD
#define PAD 0
#endif
#ifdef BLOCKS
#define BOUNDS __launch_bounds__(256, BLOCKS)
#else
#define BOUNDS
#endif

constexpr int kSide = 16 * EACH, kDepth = 16;

__device__ int place(int thread, int i, int run) { return (i / run * 16 + thread) * run + i % run; }

template <int kCopied>
struct alignas(4 * kCopied) Run {
  float values[kCopied];
};

template <int kCopied>
__global__ void BOUNDS multiply(const float* A, const float* B, float* C, int M, int N, int K) {
#ifdef TURNED
  __shared__ __align__(16) float turned[kDepth][kSide + 4];
#define LEFT(row, k) turned[k][row]
#else
  __shared__ __align__(16) float left[kSide][kDepth + PAD];
#define LEFT(row, k) left[row][k]
#endif
  __shared__ __align__(16) float right[kDepth][kSide];
  using Copy = Run<kCopied>;
  const int x = threadIdx.x, y = threadIdx.y, top = blockIdx.y * kSide, first = blockIdx.x * kSide;
  float sums[EACH][EACH] = {};
  for (int start = 0; start < K; start += kDepth) {
#ifdef COUNTED
#pragma unroll
    for (int turn = 0; turn < EACH / kCopied; ++turn) {
      const int at = (turn * 256 + y * 16 + x) * kCopied;
#else
    for (int at = (y * 16 + x) * kCopied; at < kSide * kDepth; at += 256 * kCopied) {
#endif
      const int row = at / kDepth, k = at % kDepth, level = at / kSide, column = at % kSide;
      const Copy a = top + row < M && start + k < K ? *(const Copy*)&A[(top + row) * K + start + k] : Copy{};
      const Copy b = start + level < K && first + column < N
                         ? *(const Copy*)&B[(start + level) * N + first + column]
                         : Copy{};
      for (int i = 0; i < kCopied; ++i) LEFT(row, k + i) = a.values[i];
      *(Copy*)&right[level][column] = b;
    }
    __syncthreads();
#ifdef UNROLLED
#pragma unroll
#endif
    for (int k = 0; k < kDepth; ++k) {
      for (int i = 0; i < EACH; ++i) {
        for (int j = 0; j < EACH; ++j)
          sums[i][j] += LEFT(place(y, i, RUN_A), k) * right[k][place(x, j, RUN_B)];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < EACH; ++i) {
    for (int j = 0; j < EACH; ++j) {
      const int row = top + place(y, i, RUN_A), column = first + place(x, j, RUN_B);
      if (row < M && column < N) C[row * N + column] = sums[i][j];
    }
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  const dim3 grid((N + kSide - 1) / kSide, (M + kSide - 1) / kSide), block(16, 16);
#ifdef WIDE
  if (K % 4 == 0 && N % 4 == 0) return multiply<4><<<grid, block>>>(A, B, C, M, N, K);
#endif
  multiply<1><<<grid, block>>>(A, B, C, M, N, K);
}
