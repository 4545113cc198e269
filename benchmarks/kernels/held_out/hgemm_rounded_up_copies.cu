// The matrices are copied into buffers rounded up to 96, so that warps make 3x3 fragments without guards.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

constexpr int T = 96, DEPTH = 48;

__global__ void whole_tiles(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sA[T][DEPTH + 8];
  __shared__ __align__(32) half sB[DEPTH][T + 8];
  int warp = threadIdx.x / 32, wr = warp / 2 * 48, wc = warp % 2 * 48;
  int row0 = blockIdx.y * T, col0 = blockIdx.x * T;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> fa[3];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> fb[3];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> fc[3][3];
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++) wmma::fill_fragment(fc[i][j], 0.0f);

  for (int k0 = 0; k0 < K; k0 += DEPTH) {
    for (int e = threadIdx.x * 4; e < T * DEPTH; e += blockDim.x * 4) {
      *(uint2*)&sA[e / DEPTH][e % DEPTH] = *(const uint2*)&A[(row0 + e / DEPTH) * K + k0 + e % DEPTH];
      *(uint2*)&sB[e / T][e % T] = *(const uint2*)&B[(k0 + e / T) * N + col0 + e % T];
    }
    __syncthreads();
    for (int k = 0; k < DEPTH; k += 16) {
      for (int i = 0; i < 3; i++) wmma::load_matrix_sync(fa[i], &sA[wr + 16 * i][k], DEPTH + 8);
      for (int j = 0; j < 3; j++) wmma::load_matrix_sync(fb[j], &sB[k][wc + 16 * j], T + 8);
      for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++) wmma::mma_sync(fc[i][j], fa[i], fb[j], fc[i][j]);
    }
    __syncthreads();
  }
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 3; j++)
      wmma::store_matrix_sync(&C[(row0 + wr + 16 * i) * N + col0 + wc + 16 * j], fc[i][j], N,
                              wmma::mem_row_major);
}

template <typename Value>
__global__ void resize(const Value* in, int rows, int cols, Value* out, int new_cols) {
  int r = blockIdx.y, c = blockIdx.x * blockDim.x + threadIdx.x;
  if (c < new_cols) out[r * new_cols + c] = r < rows && c < cols ? in[r * cols + c] : Value(0.0f);
}

static int round_up(int x) { return (x + T - 1) / T * T; }

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  int m = round_up(M), n = round_up(N), k = round_up(K);
  static float* pC = nullptr;
  static size_t capacity = 0;
  size_t bytes = sizeof(float) * m * n + sizeof(half) * (m + n) * k;
  if (bytes > capacity) {
    cudaFree(pC);
    cudaMalloc(&pC, bytes);
    capacity = bytes;
  }
  half *pA = (half*)(pC + m * n), *pB = pA + m * k;
  resize<<<dim3((k + 255) / 256, m), 256>>>(A, M, K, pA, k);
  resize<<<dim3((n + 255) / 256, k), 256>>>(B, K, N, pB, n);
  whole_tiles<<<dim3(n / T, m / T), 128>>>(pA, pB, pC, n, k);
  resize<<<dim3((N + 255) / 256, M), 256>>>(pC, m, n, C, N);
}
