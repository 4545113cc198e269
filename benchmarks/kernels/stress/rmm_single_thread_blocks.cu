// Each block is a single thread, which makes 8x8 outputs from vector loads of the summed matrices.
#include <cuda_runtime.h>

__global__ void addPairs(const unsigned* A, const unsigned* B, unsigned* P, unsigned* Q, int N) {
  int e = blockIdx.x * blockDim.x + threadIdx.x, i = e / N, k = e % N;
  P[e] = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
  Q[e] = B[2 * e] + B[2 * e + 1];
}

__global__ void patch(const unsigned* P, const unsigned* Q, unsigned* C, int N) {
  int H = N / 2, i0 = blockIdx.y * 8, j0 = blockIdx.x * 8;
  unsigned c[8][8] = {};
  for (int k = 0; k < N; k += 2) {
    __align__(16) unsigned b[2][8];
    for (int v = 0; v < 4; v++) ((uint4*)b[v / 2])[v % 2] = ((const uint4*)&Q[(k + v / 2) * H + j0])[v % 2];
#pragma unroll
    for (int i = 0; i < 8; i++) {
      uint2 a = *(const uint2*)&P[(i0 + i) * N + k];
      for (int j = 0; j < 8; j++) c[i][j] += a.x * b[0][j] + a.y * b[1][j];
    }
  }
#pragma unroll
  for (int e = 0; e < 64; e++) C[(i0 + e / 8) * H + j0 + e % 8] = c[e / 8][e % 8];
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
  patch<<<dim3(H / 8, H / 8), 1>>>(P, Q, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(P);
  cudaFree(Q);
}
