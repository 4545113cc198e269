// Pairs are added on the way into 64x64 block tiles, and each thread computes a 4x4 patch.
#include <cuda_runtime.h>

__global__ void patches(const unsigned* a, const unsigned* b, unsigned* c, int N) {
  __shared__ unsigned sa[64][17], sb[16][64];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 64, col = blockIdx.x * 64;
  unsigned sum[4][4] = {};
  for (int k0 = 0; k0 < N; k0 += 16) {
    for (int i = 0; i < 4; i++) {
      const unsigned* p = a + 2 * (row + y + 16 * i) * N + k0 + x;
      const unsigned* q = b + (k0 + y) * N + 2 * (col + x + 16 * i);
      sa[y + 16 * i][x] = p[0] + p[N];
      sb[y][x + 16 * i] = q[0] + q[1];
    }
    __syncthreads();
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += sa[4 * y + i][k] * sb[k][4 * x + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) c[(row + 4 * y + i) * (N / 2) + col + 4 * x + j] = sum[i][j];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  int H = N / 2;
  size_t bytes = sizeof(int) * N * N;
  unsigned *a, *b, *c;
  cudaMalloc(&a, bytes);
  cudaMalloc(&b, bytes);
  cudaMalloc(&c, bytes / 4);
  cudaMemcpy(a, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(b, matB, bytes, cudaMemcpyHostToDevice);
  patches<<<dim3(H / 64, H / 64), dim3(16, 16)>>>(a, b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
