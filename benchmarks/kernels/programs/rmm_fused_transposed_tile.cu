// Pairs are added while the tiles are loaded, and the tile of B is kept transposed and padded.
#include <cuda_runtime.h>

__global__ void fused(const unsigned* a, const unsigned* b, unsigned* c, int N) {
  __shared__ unsigned sa[32][33], sb[32][33];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32 + y, col = blockIdx.x * 32 + x;
  unsigned sum = 0;
  for (int k0 = 0; k0 < N; k0 += 32) {
    sa[y][x] = a[2 * row * N + k0 + x] + a[(2 * row + 1) * N + k0 + x];
    sb[x][y] = b[(k0 + y) * N + 2 * col] + b[(k0 + y) * N + 2 * col + 1];
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += sa[y][k] * sb[x][k];
    __syncthreads();
  }
  c[row * (N / 2) + col] = sum;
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
  fused<<<dim3(H / 32, H / 32), dim3(32, 32)>>>(a, b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
