// The host launches one anti-diagonal of 32x32 tiles at a time, so most launches leave SMs idle.
#include <cuda_runtime.h>

__global__ void addPairs(const unsigned* A, const unsigned* B, unsigned* P, unsigned* Q, int N) {
  int e = blockIdx.x * blockDim.x + threadIdx.x, i = e / N, k = e % N;
  P[e] = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
  Q[e] = B[2 * e] + B[2 * e + 1];
}

__global__ void diagonal(const unsigned* P, const unsigned* Q, unsigned* C, int N, int d, int first) {
  __shared__ unsigned Ps[32][64], Qs[64][32];
  int x = threadIdx.x, y = threadIdx.y, ti = first + blockIdx.x, i0 = ti * 32, j = (d - ti) * 32 + x;
  unsigned c[2] = {};
  for (int k0 = 0; k0 < N; k0 += 64) {
    for (int v = 0; v < 4; v++) {
      Ps[y + v / 2 * 16][x + v % 2 * 32] = P[(i0 + y + v / 2 * 16) * N + k0 + x + v % 2 * 32];
      Qs[y + v * 16][x] = Q[(k0 + y + v * 16) * (N / 2) + j];
    }
    __syncthreads();
    for (int k = 0; k < 64; k++)
      for (int i = 0; i < 2; i++) c[i] += Ps[y + i * 16][k] * Qs[k][x];
    __syncthreads();
  }
  for (int i = 0; i < 2; i++) C[(i0 + y + i * 16) * (N / 2) + j] = c[i];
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
  const int T = H / 32;
  for (int d = 0; d < 2 * T - 1; d++) {
    int first = d < T ? 0 : d - T + 1, last = d < T ? d : T - 1;
    diagonal<<<last - first + 1, dim3(32, 16)>>>(P, Q, C, N, d, first);
  }
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(P);
  cudaFree(Q);
}
