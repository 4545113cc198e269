// mma.sync on operands that ldmatrix reads from swizzled shared memory, fed by asynchronous copies.
//
// A block computes kBlockM x kBlockN results and a warp kWarpM x kWarpN. Two things run ahead of the tensor
// cores: cp.async fills the next slices of shared memory, and ldmatrix fills a second set of registers.

#include <cuda_fp16.h>
#include <cuda_runtime.h>

constexpr int kBlockM = 128;
constexpr int kBlockN = 128;
constexpr int kBlockK = 64;
constexpr int kWarpM = 64;
constexpr int kWarpN = 64;
constexpr int kStages = 3;
constexpr int kBlocksPerMultiprocessor = 2;
constexpr int kThreads = 32 * (kBlockM / kWarpM) * (kBlockN / kWarpN);
constexpr int kChunk = 8;  // Halves in 16 bytes: the unit of cp.async and of ldmatrix.

// ldmatrix reads the same chunk of eight rows at once. Permuting the chunks puts those in different banks.
template <int kRows, int kColumns>
struct SwizzledTile {
  uint4 chunks[kRows][kColumns / kChunk];

  __device__ unsigned address(int row, int chunk) const {
    return __cvta_generic_to_shared(&chunks[row][chunk ^ (row & 7)]);
  }

  // Starts to copy the top left corner of a matrix of `rows` x `columns`. Zeros stand in for what it lacks.
  __device__ void load_async(const half* corner, int pitch, int rows, int columns) {
    constexpr int kRowsPerPass = kThreads / (kColumns / kChunk);
    const int first_row = threadIdx.x / (kColumns / kChunk);
    const int chunk = threadIdx.x % (kColumns / kChunk);
    const half* source = corner + first_row * pitch + chunk * kChunk;
#pragma unroll
    for (int pass = 0; pass < kRows; pass += kRowsPerPass) {
      const bool inside = first_row + pass < rows && chunk * kChunk < columns;
      asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address(first_row + pass, chunk)),
                   "l"(source + pass * pitch), "r"(inside ? 16 : 0));
    }
  }
};

struct Slice {
  SwizzledTile<kBlockM, kBlockK> a;
  SwizzledTile<kBlockK, kBlockN> b;
};

// A warp's operands for 16 values of k, as 16 x 16 pieces.
struct Fragments {
  unsigned a[kWarpM / 16][4];
  unsigned b[kWarpN / 16][4];
};

template <int kStillInFlight>
__device__ void wait_for_copies() {
  asm volatile("cp.async.wait_group %0;" ::"n"(kStillInFlight) : "memory");
}

// Lanes 0 to 15 name the rows of a piece's left half, and lanes 16 to 31 those of its right half.
__device__ void read_fragments(Fragments& fragments, const Slice& slice, int k, int row, int column) {
  const int lane_row = threadIdx.x % 16;
  const int lane_chunk = threadIdx.x % 32 / 16;
  for (int i = 0; i < kWarpM / 16; ++i) {
    unsigned* a = fragments.a[i];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(a[0]), "=r"(a[1]), "=r"(a[2]), "=r"(a[3])
                 : "r"(slice.a.address(row + 16 * i + lane_row, k / kChunk + lane_chunk)));
  }
  for (int j = 0; j < kWarpN / 16; ++j) {
    unsigned* b = fragments.b[j];
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                 : "r"(slice.b.address(k + lane_row, (column + 16 * j) / kChunk + lane_chunk)));
  }
}

// sum (16 x 8) += a (16 x 16) times b (16 x 8)
__device__ void multiply_add(float* sum, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor)
    multiply(const half* A, const half* B, float* C, int M, int N, int K) {
  extern __shared__ Slice slices[];

  const int blocks_per_row = (N + kBlockN - 1) / kBlockN;
  const int first_row = blockIdx.x / blocks_per_row * kBlockM;
  const int first_column = blockIdx.x % blocks_per_row * kBlockN;
  const int warp = threadIdx.x / 32;
  const int row = warp / (kBlockN / kWarpN) * kWarpM;
  const int column = warp % (kBlockN / kWarpN) * kWarpN;

  const auto load_slice = [&](Slice& slice, int start) {
    slice.a.load_async(A + size_t(first_row) * K + start, K, M - first_row, K - start);
    slice.b.load_async(B + size_t(start) * N + first_column, N, K - start, N - first_column);
    asm volatile("cp.async.commit_group;");
  };
  for (int stage = 0; stage < kStages - 1; ++stage) load_slice(slices[stage], stage * kBlockK);
  wait_for_copies<kStages - 2>();
  __syncthreads();

  float sums[kWarpM / 16][kWarpN / 8][4] = {};
  Fragments fragments[2];
  read_fragments(fragments[0], slices[0], 0, row, column);

  int reading = 0;
  int writing = kStages - 1;
  for (int start = 0; start < K; start += kBlockK) {
#pragma unroll
    for (int step = 0; step < kBlockK / 16; ++step) {
      if (step == kBlockK / 16 - 1) {
        // One barrier does both jobs: the next slice has arrived, and this one may be overwritten.
        wait_for_copies<kStages - 2>();
        __syncthreads();
        writing = reading;
        reading = reading == kStages - 1 ? 0 : reading + 1;
      }
      read_fragments(fragments[(step + 1) % 2], slices[reading], (step + 1) * 16 % kBlockK, row, column);
      if (step == 0) load_slice(slices[writing], start + (kStages - 1) * kBlockK);

      const Fragments& now = fragments[step % 2];
      for (int i = 0; i < kWarpM / 16; ++i)
        for (int j = 0; j < kWarpN / 8; ++j) multiply_add(sums[i][j], now.a[i], &now.b[j / 2][j % 2 * 2]);
    }
  }
  wait_for_copies<0>();

  // Of each 16 x 8 result, a lane holds two neighbouring columns of two rows that lie 8 apart.
  const int lane = threadIdx.x % 32;
#pragma unroll
  for (int i = 0; i < kWarpM / 16; ++i) {
#pragma unroll
    for (int j = 0; j < kWarpN / 8; ++j) {
      const int c_row = first_row + row + 16 * i + lane / 4;
      const int c_column = first_column + column + 8 * j + lane % 4 * 2;
      if (c_row >= M || c_column >= N) continue;
      const float* sum = sums[i][j];
      *reinterpret_cast<float2*>(C + size_t(c_row) * N + c_column) = {sum[0], sum[1]};
      *reinterpret_cast<float2*>(C + size_t(c_row + 8) * N + c_column) = {sum[2], sum[3]};
    }
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  constexpr int kSharedBytes = kStages * sizeof(Slice);  // Past 48 KB, so the kernel has to ask for it.
  cudaFuncSetAttribute(multiply, cudaFuncAttributeMaxDynamicSharedMemorySize, kSharedBytes);
  const int blocks = ((M + kBlockM - 1) / kBlockM) * ((N + kBlockN - 1) / kBlockN);
  multiply<<<blocks, kThreads, kSharedBytes>>>(A, B, C, M, N, K);
}
