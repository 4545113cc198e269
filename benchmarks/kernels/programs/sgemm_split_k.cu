// K is split over four blocks, which add their 2x2 patches to C with atomics.
#include <cuda_runtime.h>

__global__ void partial(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float sa[32][17], sb[16][32];
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * 32, col = blockIdx.x * 32;
  int begin = blockIdx.z * (K / 4);
  float acc[2][2] = {};
  for (int k0 = begin; k0 < begin + K / 4; k0 += 16) {
    for (int i = 0; i < 2; i++) {
      sa[ty + 16 * i][tx] = A[(row + ty + 16 * i) * K + k0 + tx];
      sb[ty][tx + 16 * i] = B[(k0 + ty) * N + col + tx + 16 * i];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) acc[i][j] += sa[2 * ty + i][k] * sb[k][2 * tx + j];
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) atomicAdd(&C[(row + 2 * ty + i) * N + col + 2 * tx + j], acc[i][j]);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  partial<<<dim3(N / 32, M / 32, 4), dim3(16, 16)>>>(A, B, C, M, N, K);
}
