// Lanes divide each shared tile's 128 of k, and a butterfly of shuffles follows every short dot product.
#include <cuda_runtime.h>

__global__ void reduced(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ unsigned Bs[32][129];
  int l = threadIdx.x, w = threadIdx.y, i = blockIdx.y * 16 + w, j = blockIdx.x * 32 + l;
  unsigned mine = 0;
  for (int k0 = 0; k0 < N; k0 += 128) {
    for (int k = w; k < 128; k += 16) Bs[l][k] = B[(k0 + k) * N + 2 * j] + B[(k0 + k) * N + 2 * j + 1];
    unsigned a[4];
    for (int v = 0; v < 4; v++) a[v] = A[2 * i * N + k0 + v * 32 + l] + A[(2 * i + 1) * N + k0 + v * 32 + l];
    __syncthreads();
    for (int col = 0; col < 32; col++) {
      unsigned part = 0;
      for (int v = 0; v < 4; v++) part += a[v] * Bs[col][v * 32 + l];
      for (int d = 16; d > 0; d /= 2) part += __shfl_xor_sync(~0u, part, d);
      if (l == col) mine += part;
    }
    __syncthreads();
  }
  C[i * (N / 2) + j] = mine;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  reduced<<<dim3(H / 32, H / 16), dim3(32, 16)>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
