// Forty blocks of 1024 threads each own a run of output rows, and walk it two rows at a time.
#include <cuda_runtime.h>

__global__ void addPairs(const unsigned* A, const unsigned* B, unsigned* P, unsigned* Q, int N) {
  int e = blockIdx.x * blockDim.x + threadIdx.x, i = e / N, k = e % N;
  P[e] = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
  Q[e] = B[2 * e] + B[2 * e + 1];
}

__global__ void __launch_bounds__(1024) rows(const unsigned* P, const unsigned* Q, unsigned* C, int N) {
  int H = N / 2, share = (H / 2 + gridDim.x - 1) / gridDim.x * 2, end = min(H, (blockIdx.x + 1) * share);
  for (int i = blockIdx.x * share; i < end; i += 2)
    for (int j = threadIdx.x * 2; j < H; j += 2048) {
      uint2 top = {0, 0}, low = {0, 0};
#pragma unroll 8
      for (int k = 0; k < N; k++) {
        uint2 q = *(const uint2*)&Q[k * H + j];
        unsigned a = P[i * N + k], b = P[(i + 1) * N + k];
        top.x += a * q.x, top.y += a * q.y, low.x += b * q.x, low.y += b * q.y;
      }
      *(uint2*)&C[i * H + j] = top;
      *(uint2*)&C[(i + 1) * H + j] = low;
    }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C, *P, *Q;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMalloc(&P, sizeof(int) * H * N);
  cudaMalloc(&Q, sizeof(int) * N * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  addPairs<<<H * N / 256, 256>>>(A, B, P, Q, N);
  rows<<<40, 1024>>>(P, Q, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(P);
  cudaFree(Q);
}
