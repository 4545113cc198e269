// Adding the pairs of rows and columns first leaves an ordinary product of an N/2 x N and an N x N/2 matrix,
// with a quarter of the multiplications. All arithmetic is unsigned, because signed overflow is undefined.

#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <initializer_list>

constexpr int kSide = 16;                  // A block has kSide x kSide threads.
constexpr int kPerThread = 8;              // A thread computes kPerThread x kPerThread results.
constexpr int kTile = kSide * kPerThread;  // A block computes kTile x kTile results,
constexpr int kDepth = 16;                 // from kDepth values of k at a time.

// Both operands come out as N rows of N/2 sums, one row for each k, so the product reads them the same way.
__global__ void add_pairs(const unsigned* A, const unsigned* B, unsigned* a_sums, unsigned* b_sums, int N) {
  __shared__ unsigned turned[kSide][kSide + 1];  // A is transposed here, to keep both sides coalesced.
  const int half_n = N / 2;
  const int x = threadIdx.x;
  const int y = threadIdx.y;
  const size_t first_pair = blockIdx.x * kSide;
  const size_t first_k = blockIdx.y * kSide;

  if (first_pair + y < half_n && first_k + x < N) {
    const unsigned* upper = A + 2 * (first_pair + y) * N + first_k + x;
    turned[y][x] = upper[0] + upper[N];
  }
  __syncthreads();
  if (first_pair + x < half_n && first_k + y < N) {
    const size_t index = (first_k + y) * half_n + first_pair + x;
    a_sums[index] = turned[x][y];
    b_sums[index] = B[2 * index] + B[2 * index + 1];
  }
}

// A thread owns two runs of four, half a tile apart: a warp then reads neighbouring 16-byte words.
__device__ int place_in_tile(int thread, int i) { return i / 4 * (kTile / 2) + thread * 4 + i % 4; }

__global__ void __launch_bounds__(kSide* kSide, 2)
    multiply(const unsigned* a_sums, const unsigned* b_sums, unsigned* product, int N) {
  __shared__ __align__(16) unsigned tile_a[kDepth][kTile];
  __shared__ __align__(16) unsigned tile_b[kDepth][kTile];
  const int half_n = N / 2;
  const int thread = threadIdx.y * kSide + threadIdx.x;
  const int first_row = blockIdx.y * kTile;
  const int first_column = blockIdx.x * kTile;

  unsigned sums[kPerThread][kPerThread] = {};
  for (int start = 0; start < N; start += kDepth) {
#pragma unroll
    for (int pass = 0; pass < kDepth * kTile; pass += kSide * kSide) {
      const int k = pass / kTile + thread / kTile;
      const int i = thread % kTile;
      const size_t line = size_t(start + k) * half_n;
      tile_a[k][i] = start + k < N && first_row + i < half_n ? a_sums[line + first_row + i] : 0;
      tile_b[k][i] = start + k < N && first_column + i < half_n ? b_sums[line + first_column + i] : 0;
    }
    __syncthreads();

#pragma unroll
    for (int k = 0; k < kDepth; ++k) {
      unsigned a[kPerThread], b[kPerThread];
      for (int i = 0; i < kPerThread; ++i) a[i] = tile_a[k][place_in_tile(threadIdx.y, i)];
      for (int j = 0; j < kPerThread; ++j) b[j] = tile_b[k][place_in_tile(threadIdx.x, j)];
      for (int i = 0; i < kPerThread; ++i)
        for (int j = 0; j < kPerThread; ++j) sums[i][j] += a[i] * b[j];
    }
    __syncthreads();
  }

#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    for (int j = 0; j < kPerThread; ++j) {
      const int row = first_row + place_in_tile(threadIdx.y, i);
      const int column = first_column + place_in_tile(threadIdx.x, j);
      if (row < half_n && column < half_n) product[size_t(row) * half_n + column] = sums[i][j];
    }
  }
}

static void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  std::fprintf(stderr, "CUDA error: %s\n", cudaGetErrorString(status));
  std::abort();
}

static unsigned blocks_for(int length, int per_block) { return (length + per_block - 1) / per_block; }

void gpuThread(int N, int* matA, int* matB, int* output) {
  const size_t bytes = size_t(N) * N * sizeof(int);
  unsigned *A, *B, *a_sums, *b_sums, *product;
  check(cudaMalloc(&A, bytes));
  check(cudaMalloc(&B, bytes));
  check(cudaMalloc(&a_sums, bytes / 2));
  check(cudaMalloc(&b_sums, bytes / 2));
  check(cudaMalloc(&product, bytes / 4));
  check(cudaMemcpy(A, matA, bytes, cudaMemcpyHostToDevice));
  check(cudaMemcpy(B, matB, bytes, cudaMemcpyHostToDevice));

  const dim3 block(kSide, kSide);
  add_pairs<<<dim3(blocks_for(N / 2, kSide), blocks_for(N, kSide)), block>>>(A, B, a_sums, b_sums, N);
  multiply<<<dim3(blocks_for(N / 2, kTile), blocks_for(N / 2, kTile)), block>>>(a_sums, b_sums, product, N);
  check(cudaGetLastError());

  check(cudaMemcpy(output, product, bytes / 4, cudaMemcpyDeviceToHost));
  for (unsigned* buffer : {A, B, a_sums, b_sums, product}) check(cudaFree(buffer));
}
