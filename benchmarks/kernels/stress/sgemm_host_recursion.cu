// The host halves the longest side down to 256, and launches a small tiled kernel for every leaf.
#include <cuda_runtime.h>

__global__ void leaf(const float* A, const float* B, float* C, int N, int K, bool add) {
  __shared__ float As[32][17], Bs[16][32];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, col = blockIdx.x * 32 + x;
  float c[2][2] = {};
  for (int k0 = 0; k0 < 256; k0 += 16) {
    for (int h = 0; h < 32; h += 16) {
      As[y + h][x] = A[(row + h) * K + k0 + x];
      Bs[y][x + h] = B[(k0 + y) * N + col + h];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int e = 0; e < 4; e++) c[e / 2][e % 2] += As[y + e / 2 * 16][k] * Bs[k][x + e % 2 * 16];
    __syncthreads();
  }
  for (int e = 0; e < 4; e++) {
    float* p = C + (row + e / 2 * 16) * N + col + e % 2 * 16;
    *p = add ? *p + c[e / 2][e % 2] : c[e / 2][e % 2];
  }
}

static void divide(const float* A, const float* B, float* C, int N, int K, int m, int n, int k, bool add) {
  if (m == 1 && n == 1 && k == 1) {
    leaf<<<dim3(8, 8), dim3(16, 16)>>>(A, B, C, N, K, add);
  } else if (m >= n && m >= k) {
    divide(A, B, C, N, K, m / 2, n, k, add);
    divide(A + m / 2 * 256 * K, B, C + m / 2 * 256 * N, N, K, m - m / 2, n, k, add);
  } else if (n >= k) {
    divide(A, B, C, N, K, m, n / 2, k, add);
    divide(A, B + n / 2 * 256, C + n / 2 * 256, N, K, m, n - n / 2, k, add);
  } else {
    divide(A, B, C, N, K, m, n, k / 2, add);
    divide(A + k / 2 * 256, B + k / 2 * 256 * N, C, N, K, m, n, k - k / 2, true);
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  divide(A, B, C, N, K, M / 256, N / 256, K / 256, false);
}
