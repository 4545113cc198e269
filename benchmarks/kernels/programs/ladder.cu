// Each step from a plain tiled product to a fast one, as a macro. Sizes must fill whole tiles.
//   BM, BN, BK, TM, TN   the block's tile, and each thread's
//   PIECE      a thread's results lie in runs of this many, with its neighbours' in between
//   TURNED     the tile of A is stored with k as its first index
//   PAD        widens the rows of that tile
//   COPY       floats in each load from global memory
//   ROLLED     the copying loops are not unrolled
//   PREFETCH   the next tile is fetched into registers during the arithmetic; 2 also doubles the shared tiles
//   GUARDS     every load is checked against the edges
//   BLOCKS     for __launch_bounds__
//   SPARE      KiB of shared memory that the launch asks for in vain

#ifndef PIECE
#define PIECE 64
#endif
#ifndef TURNED
#define TURNED 0
#endif
#ifndef PAD
#define PAD 0
#endif
#ifndef COPY
#define COPY 1
#endif
#ifndef ROLLED
#define ROLLED 0
#endif
#ifndef PREFETCH
#define PREFETCH 0
#endif
#ifndef GUARDS
#define GUARDS 0
#endif
#ifndef SPARE
#define SPARE 0
#endif
#ifndef BLOCKS
#define BLOCKS 1
#endif

constexpr int kAcross = BN / TN, kDown = BM / TM, kThreads = kAcross * kDown;
constexpr int kTurnsA = BM * BK / COPY / kThreads, kTurnsB = BK * BN / COPY / kThreads;
constexpr int kBuffers = PREFETCH == 2 ? 2 : 1, kUnrolled = ROLLED ? 1 : 64;

struct alignas(4 * COPY) Run {
  float values[COPY];
};

template <int kEach, int kThreadsAlong>
__device__ int place(int thread, int i) {
  constexpr int kPiece = PIECE < kEach ? PIECE : kEach;
  return (i / kPiece * kThreadsAlong + thread) * kPiece + i % kPiece;
}

__global__ void __launch_bounds__(kThreads, BLOCKS)
    multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ __align__(16) float tile_a[kBuffers][TURNED ? BK : BM][(TURNED ? BM : BK) + PAD];
  __shared__ __align__(16) float tile_b[kBuffers][BK][BN];
  const int top = blockIdx.y * BM, left = blockIdx.x * BN;
  const int x = threadIdx.x % kAcross, y = threadIdx.x / kAcross;

  const auto fetch_a = [&](int start, int turn) {
    const int at = (turn * kThreads + threadIdx.x) * COPY, row = top + at / BK, k = start + at % BK;
    return !GUARDS || (row < M && k < K) ? *(const Run*)&A[row * K + k] : Run{};
  };
  const auto fetch_b = [&](int start, int turn) {
    const int at = (turn * kThreads + threadIdx.x) * COPY, k = start + at / BN, column = left + at % BN;
    return !GUARDS || (k < K && column < N) ? *(const Run*)&B[k * N + column] : Run{};
  };
  const auto keep_a = [&](int buffer, int turn, Run run) {
    const int at = (turn * kThreads + threadIdx.x) * COPY, row = at / BK, k = at % BK;
    for (int i = 0; i < COPY; ++i) tile_a[buffer][TURNED ? k + i : row][TURNED ? row : k + i] = run.values[i];
  };
  const auto keep_b = [&](int buffer, int turn, Run run) {
    const int at = (turn * kThreads + threadIdx.x) * COPY;
    *(Run*)&tile_b[buffer][at / BN][at % BN] = run;
  };

  float sums[TM][TN] = {};
  Run next_a[kTurnsA], next_b[kTurnsB];
  const auto prefetch = [&](int start) {
    for (int turn = 0; turn < kTurnsA; ++turn) next_a[turn] = fetch_a(start, turn);
    for (int turn = 0; turn < kTurnsB; ++turn) next_b[turn] = fetch_b(start, turn);
  };
  if (PREFETCH) prefetch(0);
  for (int start = 0, buffer = 0; start < K; start += BK, buffer = (buffer + 1) % kBuffers) {
#pragma unroll kUnrolled
    for (int turn = 0; turn < kTurnsA; ++turn)
      keep_a(buffer, turn, PREFETCH ? next_a[turn] : fetch_a(start, turn));
#pragma unroll kUnrolled
    for (int turn = 0; turn < kTurnsB; ++turn)
      keep_b(buffer, turn, PREFETCH ? next_b[turn] : fetch_b(start, turn));
    __syncthreads();
    if (PREFETCH && start + BK < K) prefetch(start + BK);
#pragma unroll
    for (int k = 0; k < BK; ++k) {
      for (int i = 0; i < TM; ++i) {
        const int row = place<TM, kDown>(y, i);
        const float a = tile_a[buffer][TURNED ? k : row][TURNED ? row : k];
        for (int j = 0; j < TN; ++j) sums[i][j] += a * tile_b[buffer][k][place<TN, kAcross>(x, j)];
      }
    }
    if (kBuffers == 1) __syncthreads();
  }
  for (int i = 0; i < TM; ++i) {
    for (int j = 0; j < TN; ++j)
      C[(top + place<TM, kDown>(y, i)) * N + left + place<TN, kAcross>(x, j)] = sums[i][j];
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  if (SPARE > 0) cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, SPARE << 10);
  multiply<<<dim3(N / BN, M / BM), kThreads, SPARE << 10>>>(A, B, C, M, N, K);
}
