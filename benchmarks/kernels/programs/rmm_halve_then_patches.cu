// One kernel halves both inputs, and a tiled product makes 8 by 4 results per thread.
#include <cuda_runtime.h>

__global__ void halve(const unsigned* A, const unsigned* B, unsigned* R, unsigned* S, int N) {
  for (int i = blockIdx.x * 256 + threadIdx.x; i < N * N / 2; i += gridDim.x * 256) {
    int at = i / N * 2 * N + i % N;
    R[i] = A[at] + A[at + N];
    S[i] = B[2 * i] + B[2 * i + 1];
  }
}

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned a[64][32], b[32][128];
  int x = threadIdx.x, y = threadIdx.y, r = blockIdx.y * 64 + y * 8, c = blockIdx.x * 128 + x;
  unsigned s[8][4] = {};
  for (int p = 0; p < N; p += 32) {
    for (int i = 0; i < 8; i++) a[y * 8 + i][x] = A[(r + i) * N + p + x];
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) b[y * 4 + i][x + j * 32] = B[(p + y * 4 + i) * (N / 2) + c + j * 32];
    __syncthreads();
    for (int k = 0; k < 32; k++)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 4; j++) s[i][j] += a[y * 8 + i][k] * b[k][x + j * 32];
    __syncthreads();
  }
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 4; j++) C[(r + i) * (N / 2) + c + j * 32] = s[i][j];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, bytes);
  cudaMalloc(&B, bytes);
  cudaMalloc(&C, bytes / 4);
  cudaMemcpy(A, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, bytes, cudaMemcpyHostToDevice);
  unsigned *R, *S;
  cudaMalloc(&R, bytes / 2);
  cudaMalloc(&S, bytes / 2);
  halve<<<512, 256>>>(A, B, R, S, N);
  multiply<<<dim3(H / 128, H / 64), dim3(32, 8)>>>(R, S, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(R);
  cudaFree(S);
}
