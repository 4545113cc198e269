// Register tiles, fed by a pipeline of asynchronous copies.
//
// A block computes kBlockM x kBlockN results and a thread kThreadM x kThreadN, so nearly every instruction is
// a multiply-add. Two things run ahead of the arithmetic: cp.async fills the next slices of shared memory,
// and the operands of the next k are read into a second set of registers.

#include <cuda_runtime.h>

constexpr int kBlockM = 128;
constexpr int kBlockN = 128;
constexpr int kBlockK = 8;
constexpr int kThreadM = 8;
constexpr int kThreadN = 16;
constexpr int kStages = 4;
constexpr int kBlocksPerMultiprocessor = 2;

// The lanes of a warp form a grid. Each owns runs of four rows and four columns, interleaved with those of
// its neighbours, so the warp reads shared memory in neighbouring 16-byte words, free of bank conflicts.
constexpr int kLanesM = 8;
constexpr int kLanesN = 32 / kLanesM;
constexpr int kWarpM = kLanesM * kThreadM;
constexpr int kWarpN = kLanesN * kThreadN;
constexpr int kThreads = 32 * (kBlockM / kWarpM) * (kBlockN / kWarpN);

struct __align__(16) Slice {
  float a[kBlockK][kBlockM + 4];  // Transposed. The padding spreads the transposing stores over the banks.
  float b[kBlockK][kBlockN];
};

struct Operands {
  float a[kThreadM];
  float b[kThreadN];
};

// Starts to copy kFloats values, or to write zeros in their place.
template <int kFloats>
__device__ void copy_async(float* shared, const float* global, bool inside) {
  const unsigned address = __cvta_generic_to_shared(shared);
  asm volatile("cp.async.ca.shared.global [%0], [%1], %2, %3;" ::"r"(address), "l"(global), "n"(4 * kFloats),
               "r"(inside ? 4 * kFloats : 0));
}

__device__ void commit_copies() { asm volatile("cp.async.commit_group;"); }

template <int kStillInFlight>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kStillInFlight) : "memory");
}

// One thread's share of copying the block's rows of A and columns of B, slice after slice. Rows and columns
// past the edge repeat the last one, and their results are dropped. Values of k past the end become zeros.
template <int kVector>
class SliceLoader {
 public:
  __device__ SliceLoader(const float* A, const float* B, int M, int N, int K, int first_row, int first_column)
      : remaining_(K), b_pitch_(N) {
    for (int i = 0; i < kCopiesA; ++i)
      a_[i] = A + size_t(min(first_row + a_row_ + i * kRowsPerPassA, M - 1)) * K + a_k_;
    b_ = B + size_t(b_k_) * N + min(first_column + b_column_, N - kVector);
  }

  __device__ void load_next(Slice& slice) {
    for (int i = 0; i < kCopiesA; ++i) {
      copy_async<1>(&slice.a[a_k_][a_row_ + i * kRowsPerPassA], a_[i], a_k_ < remaining_);
      a_[i] += kBlockK;
    }
    for (int k = 0; k < kBlockK; k += kRowsPerPassB) {
      copy_async<kVector>(&slice.b[b_k_ + k][b_column_], b_, b_k_ + k < remaining_);
      b_ += kRowsPerPassB * b_pitch_;
    }
    remaining_ -= kBlockK;
    commit_copies();
  }

 private:
  static constexpr int kRowsPerPassA = kThreads / kBlockK;
  static constexpr int kCopiesA = kBlockM / kRowsPerPassA;
  static constexpr int kRowsPerPassB = kThreads * kVector / kBlockN;

  const int a_row_ = threadIdx.x / kBlockK;
  const int a_k_ = threadIdx.x % kBlockK;
  const int b_k_ = threadIdx.x * kVector / kBlockN;
  const int b_column_ = threadIdx.x * kVector % kBlockN;
  const float* a_[kCopiesA];
  const float* b_;
  int remaining_;
  size_t b_pitch_;
};

__device__ void copy_four(float* to, const float* from) {
  *reinterpret_cast<float4*>(to) = *reinterpret_cast<const float4*>(from);
}

__device__ void read_operands(Operands& operands, const Slice& slice, int k, int row, int column) {
  for (int i = 0; i < kThreadM; i += 4) copy_four(&operands.a[i], &slice.a[k][row + i * kLanesM]);
  for (int j = 0; j < kThreadN; j += 4) copy_four(&operands.b[j], &slice.b[k][column + j * kLanesN]);
}

// kVector is 4 if the rows of B and C start on 16-byte boundaries, and 1 if not.
template <int kVector>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ Slice slices[kStages];

  const int blocks_per_row = (N + kBlockN - 1) / kBlockN;
  const int first_row = blockIdx.x / blocks_per_row * kBlockM;
  const int first_column = blockIdx.x % blocks_per_row * kBlockN;
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  // Shared memory serves 16-byte reads twice as fast when lanes 1 apart, or 2 apart, read the same word.
  // In this zigzag the former share their rows of A, and the latter their columns of B.
  const int lane_row = lane / 2 % kLanesM;
  const int lane_column = lane % 2 + lane / (2 * kLanesM) * 2;
  const int row = warp / (kBlockN / kWarpN) * kWarpM + lane_row * 4;
  const int column = warp % (kBlockN / kWarpN) * kWarpN + lane_column * 4;

  SliceLoader<kVector> loader(A, B, M, N, K, first_row, first_column);
  for (int stage = 0; stage < kStages - 1; ++stage) loader.load_next(slices[stage]);
  wait_for_copies<kStages - 2>();
  __syncthreads();

  __align__(16) float sums[kThreadM][kThreadN] = {};
  __align__(16) Operands operands[2];
  read_operands(operands[0], slices[0], 0, row, column);

  int reading = 0;
  int writing = kStages - 1;
  for (int start = 0; start < K; start += kBlockK) {
#pragma unroll
    for (int k = 0; k < kBlockK; ++k) {
      if (k == 0) loader.load_next(slices[writing]);
      if (k == kBlockK - 1) {
        // One barrier does both jobs: the next slice has arrived, and this one may be overwritten.
        wait_for_copies<kStages - 2>();
        __syncthreads();
        writing = reading;
        reading = reading == kStages - 1 ? 0 : reading + 1;
      }
      read_operands(operands[(k + 1) % 2], slices[reading], (k + 1) % kBlockK, row, column);

      const Operands& now = operands[k % 2];
      for (int i = 0; i < kThreadM; ++i)
        for (int j = 0; j < kThreadN; ++j) sums[i][j] += now.a[i] * now.b[j];
    }
  }
  wait_for_copies<0>();

#pragma unroll
  for (int i = 0; i < kThreadM; ++i) {
#pragma unroll
    for (int j = 0; j < kThreadN; j += kVector) {
      const int c_row = first_row + row + i / 4 * 4 * kLanesM + i % 4;
      const int c_column = first_column + column + j / 4 * 4 * kLanesN + j % 4;
      if (c_row >= M || c_column >= N) continue;
      float* result = C + size_t(c_row) * N + c_column;
      if constexpr (kVector == 4) {
        copy_four(result, &sums[i][j]);
      } else {
        *result = sums[i][j];
      }
    }
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  const int blocks = ((M + kBlockM - 1) / kBlockM) * ((N + kBlockN - 1) / kBlockN);
  const auto kernel = N % 4 == 0 ? multiply<4> : multiply<1>;
  kernel<<<blocks, kThreads>>>(A, B, C, M, N, K);
}
