// Square shared tiles, one result per thread.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float a[16][16], b[16][16];
  int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 16 + y, c = blockIdx.x * 16 + x;
  float s = 0;
  for (int t = 0; t < K; t += 16) {
    a[y][x] = A[r * K + t + x];
    b[y][x] = B[(t + y) * N + c];
    __syncthreads();
    for (int k = 0; k < 16; k++) s += a[y][k] * b[k][x];
    __syncthreads();
  }
  C[r * N + c] = s;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 16, M / 16), dim3(16, 16)>>>(A, B, C, N, K);
}
