// The host loops over panels of K 64 deep, and each launch adds one panel's product to C.
#include <cuda_runtime.h>

const int DEPTH = 64;

__global__ void addPanel(const float* A, const float* B, float* C, int N, int K, int k0) {
  __shared__ float sA[32][DEPTH];
  __shared__ float sB[DEPTH][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  int top = blockIdx.y * 32, col = blockIdx.x * 32 + tx;
  for (int r = ty; r < 32; r += 16)
    for (int k = tx; k < DEPTH; k += 32) sA[r][k] = A[(top + r) * K + k0 + k];
  for (int k = ty; k < DEPTH; k += 16) sB[k][tx] = B[(k0 + k) * N + col];
  __syncthreads();
  float upper = 0, lower = 0;
  for (int k = 0; k < DEPTH; k++) {
    upper += sA[ty][k] * sB[k][tx];
    lower += sA[ty + 16][k] * sB[k][tx];
  }
  C[(top + ty) * N + col] += upper;
  C[(top + ty + 16) * N + col] += lower;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  for (int k0 = 0; k0 < K; k0 += DEPTH) addPanel<<<dim3(N / 32, M / 32), dim3(32, 16)>>>(A, B, C, N, K, k0);
}
