// One thread per result, with x running down the rows.
#include <cuda_runtime.h>

constexpr int SIDE = 16;

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  int r = blockIdx.x * blockDim.x + threadIdx.x;
  int c = blockIdx.y * blockDim.y + threadIdx.y;
  float s = 0;
  for (int k = 0; k < K; k++) {
    s += A[r * K + k] * B[k * N + c];
  }
  C[r * N + c] = s;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  dim3 block(SIDE, SIDE);
  dim3 grid(M / SIDE, N / SIDE);
  multiply<<<grid, block>>>(A, B, C, N, K);
}
