// The next pair sums wait in registers while one of two shared buffers is used.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned a[2][32][8], b[2][8][32];
  int t = threadIdx.x, x = t % 16 * 2, y = t / 16 * 2, r = blockIdx.y * 32, c = blockIdx.x * 32;
  A += 2 * (r + t / 8) * N + t % 8;
  B += t / 32 * N + 2 * (c + t % 32);
  unsigned s[2][2] = {}, u = A[0] + A[N], v = B[0] + B[1];
  for (int p = 0; p < N / 8; p++) {
    a[p & 1][t / 8][t % 8] = u;
    b[p & 1][t / 32][t % 32] = v;
    __syncthreads();
    if (p + 1 < N / 8) {
      A += 8;
      B += 8 * N;
      u = A[0] + A[N];
      v = B[0] + B[1];
    }
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 2; i++)
        for (int j = 0; j < 2; j++) s[i][j] += a[p & 1][y + i][k] * b[p & 1][k][x + j];
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 2; j++) C[(r + y + i) * (N / 2) + c + x + j] = s[i][j];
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
  multiply<<<dim3(H / 32, H / 32), 256>>>(A, B, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
