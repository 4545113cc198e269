// A first attempt: a flat grid with one thread per entry, which accumulates straight into C.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  if (id >= M * N) return;
  int row = id / N;
  int col = id % N;

  C[id] = 0;
  for (int k = 0; k < K; k++) {
    C[id] += A[row * K + k] * B[k * N + col];
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  int threads = 512;
  int blocks = (M * N + threads - 1) / threads;
  multiply<<<blocks, threads>>>(A, B, C, M, N, K);
}
