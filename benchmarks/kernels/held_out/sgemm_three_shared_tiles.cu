// The tile of C is kept in shared memory beside those of A and B, and the threads stride over all three.
#include <cuda_runtime.h>

#define BLOCK 48

__global__ void blockedMultiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float a[BLOCK * BLOCK], b[BLOCK * BLOCK], c[BLOCK * BLOCK];
  int top = blockIdx.y * BLOCK, left = blockIdx.x * BLOCK;
  for (int e = threadIdx.x; e < BLOCK * BLOCK; e += blockDim.x) c[e] = 0;

  for (int start = 0; start < K; start += BLOCK) {
    for (int e = threadIdx.x; e < BLOCK * BLOCK; e += blockDim.x) {
      int i = e / BLOCK, j = e % BLOCK;
      a[e] = (top + i < M && start + j < K) ? A[(top + i) * K + start + j] : 0;
      b[e] = (start + i < K && left + j < N) ? B[(start + i) * N + left + j] : 0;
    }
    __syncthreads();
    for (int e = threadIdx.x; e < BLOCK * BLOCK; e += blockDim.x) {
      int i = e / BLOCK, j = e % BLOCK;
      float dot = 0;
      for (int k = 0; k < BLOCK; k++) dot += a[i * BLOCK + k] * b[k * BLOCK + j];
      c[e] += dot;
    }
    __syncthreads();
  }

  for (int e = threadIdx.x; e < BLOCK * BLOCK; e += blockDim.x) {
    int i = top + e / BLOCK, j = left + e % BLOCK;
    if (i < M && j < N) C[i * N + j] = c[e];
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  dim3 grid((N + BLOCK - 1) / BLOCK, (M + BLOCK - 1) / BLOCK);
  blockedMultiply<<<grid, 256>>>(A, B, C, M, N, K);
  cudaDeviceSynchronize();
}
