// No shared memory: a warp loads the next 2x2 operand fragments while it multiplies the current ones.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

struct Operands {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];

  __device__ void load(const half* A, const half* B, int k, int N, int K) {
    for (int i = 0; i < 2; i++) {
      wmma::load_matrix_sync(a[i], A + i * 16 * K + k, K);
      wmma::load_matrix_sync(b[i], B + k * N + i * 16, N);
    }
  }
};

__global__ void lookahead(const half* __restrict__ A, const half* __restrict__ B, float* __restrict__ C,
                          int N, int K) {
  const int warp = threadIdx.x >> 5;
  const int row = blockIdx.y * 64 + (warp >> 1) * 32, col = blockIdx.x * 64 + (warp & 1) * 32;
  A += row * K;
  B += col;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> acc[4];
  for (auto& f : acc) wmma::fill_fragment(f, 0.f);
  Operands even, odd;
  even.load(A, B, 0, N, K);
  for (int k = 0; k < K; k += 32) {
    odd.load(A, B, k + 16, N, K);
    for (int i = 0; i < 4; i++) wmma::mma_sync(acc[i], even.a[i / 2], even.b[i % 2], acc[i]);
    if (k + 32 < K) even.load(A, B, k + 32, N, K);
    for (int i = 0; i < 4; i++) wmma::mma_sync(acc[i], odd.a[i / 2], odd.b[i % 2], acc[i]);
  }
  for (int i = 0; i < 4; i++)
    wmma::store_matrix_sync(C + (row + i / 2 * 16) * N + col + i % 2 * 16, acc[i], N, wmma::mem_row_major);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  lookahead<<<dim3(N / 64, M / 64), 128>>>(A, B, C, N, K);
}
