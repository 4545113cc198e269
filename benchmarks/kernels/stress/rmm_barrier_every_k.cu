// Tiles are one deep: a column of A and a row of B are shared between two barriers, for 4x4 outputs.
#include <cuda_runtime.h>

__global__ void outer(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned a[64], b[64];
  int t = threadIdx.x, x = t % 16, y = t / 16, i0 = blockIdx.y * 64, j0 = blockIdx.x * 64;
  unsigned c[4][4] = {};
  for (int k = 0; k < N; k++) {
    if (t < 64)
      a[t] = A[2 * (i0 + t) * N + k] + A[(2 * (i0 + t) + 1) * N + k];
    else if (t < 128)
      b[t - 64] = B[k * N + 2 * (j0 + t - 64)] + B[k * N + 2 * (j0 + t - 64) + 1];
    __syncthreads();
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) c[i][j] += a[y * 4 + i] * b[j * 16 + x];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(i0 + y * 4 + i) * (N / 2) + j0 + j * 16 + x] = c[i][j];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  outer<<<dim3(H / 64, H / 64), 256>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
