// A fixed number of blocks walk over the tiles, with 4 by 4 results per thread.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K, int tiles) {
  __shared__ float a[64][17], b[16][64];
  int t = threadIdx.x, x = t % 16 * 4, y = t / 16 * 4;
  for (int tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
    int r = tile / (N / 64) * 64, c = tile % (N / 64) * 64;
    float s[4][4] = {};
    for (int p = 0; p < K; p += 16) {
      for (int e = t; e < 1024; e += 256) {
        a[e / 16][e % 16] = A[(r + e / 16) * K + p + e % 16];
        b[e / 64][e % 64] = B[(p + e / 64) * N + c + e % 64];
      }
      __syncthreads();
      for (int k = 0; k < 16; k++)
        for (int i = 0; i < 4; i++)
          for (int j = 0; j < 4; j++) s[i][j] += a[y + i][k] * b[k][x + j];
      __syncthreads();
    }
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) C[(r + y + i) * N + c + x + j] = s[i][j];
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<256, 256>>>(A, B, C, N, K, M / 64 * (N / 64));
}
