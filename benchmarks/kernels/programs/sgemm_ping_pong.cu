// Two shared buffers take turns, so each step needs one barrier.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float a[2][32][32], b[2][32][32];
  int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 32 + y, c = blockIdx.x * 32 + x;
  a[0][y][x] = A[r * K + x];
  b[0][y][x] = B[y * N + c];
  float s = 0;
  for (int t = 0; t < K / 32; t++) {
    int u = t & 1, p = (t + 1) * 32;
    __syncthreads();
    if (p < K) {
      a[u ^ 1][y][x] = A[r * K + p + x];
      b[u ^ 1][y][x] = B[(p + y) * N + c];
    }
    for (int k = 0; k < 32; k++) s += a[u][y][k] * b[u][k][x];
  }
  C[r * N + c] = s;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 32, M / 32), dim3(32, 32)>>>(A, B, C, N, K);
}
