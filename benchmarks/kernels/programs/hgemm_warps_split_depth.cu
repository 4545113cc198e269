// Four warps divide K among them and add their fragments in shared memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <mma.h>

using namespace nvcuda;

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) float part[4][32][32];
  int w = threadIdx.x / 32, r = blockIdx.y * 32, c = blockIdx.x * 32;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> a[2];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::row_major> b[2];
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> s[2][2];
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) wmma::fill_fragment(s[i][j], 0.f);
  for (int k = w * 16; k < K; k += 64) {
    for (int i = 0; i < 2; i++) {
      wmma::load_matrix_sync(a[i], A + (r + i * 16) * K + k, K);
      wmma::load_matrix_sync(b[i], B + k * N + c + i * 16, N);
    }
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 2; j++) wmma::mma_sync(s[i][j], a[i], b[j], s[i][j]);
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++)
      wmma::store_matrix_sync(&part[w][i * 16][j * 16], s[i][j], 32, wmma::mem_row_major);
  __syncthreads();
  int x = threadIdx.x % 32;
  for (int y = w; y < 32; y += 4)
    C[(r + y) * N + c + x] = part[0][y][x] + part[1][y][x] + part[2][y][x] + part[3][y][x];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 32, M / 32), 128>>>(A, B, C, N, K);
}
