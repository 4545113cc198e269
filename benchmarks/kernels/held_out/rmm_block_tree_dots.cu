// The threads of a block divide k for a 4x4 square of outputs, and a shared tree adds their sixteen sums.
#include <cuda_runtime.h>

#define THREADS 128

__global__ void columnsToRows(const unsigned* B, unsigned* columns, int N) {
  int k = blockIdx.x * 16 + threadIdx.x, j = blockIdx.y * 16 + threadIdx.y;
  columns[j * N + k] = B[k * N + 2 * j] + B[k * N + 2 * j + 1];
}

__global__ void blockDots(const unsigned* A, const unsigned* columns, unsigned* C, int N) {
  __shared__ unsigned partial[16][THREADS];
  int t = threadIdx.x, i0 = blockIdx.y * 4, j0 = blockIdx.x * 4;
  unsigned sums[16] = {0};
  for (int k = t; k < N; k += THREADS) {
    unsigned a[4], b[4];
    for (int i = 0; i < 4; i++) {
      a[i] = A[2 * (i0 + i) * N + k] + A[(2 * (i0 + i) + 1) * N + k];
      b[i] = columns[(j0 + i) * N + k];
    }
    for (int e = 0; e < 16; e++) sums[e] += a[e / 4] * b[e % 4];
  }
  for (int e = 0; e < 16; e++) partial[e][t] = sums[e];
  __syncthreads();
  for (int stride = THREADS / 2; stride > 0; stride >>= 1) {
    if (t < stride)
      for (int e = 0; e < 16; e++) partial[e][t] += partial[e][t + stride];
    __syncthreads();
  }
  if (t < 16) C[(i0 + t / 4) * (N / 2) + j0 + t % 4] = partial[t][0];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  const size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, sizeof(int) * H * H);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  unsigned* columns;
  cudaMalloc(&columns, bytes / 2);
  columnsToRows<<<dim3(N / 16, H / 16), dim3(16, 16)>>>(dB, columns, N);
  blockDots<<<dim3(H / 4, H / 4), THREADS>>>(dA, columns, dC, N);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(columns);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
