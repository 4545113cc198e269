// Unsummed 32x32 tiles go to shared memory, and the pairs are added in the inner loop.
#include <cuda_runtime.h>

__global__ void raw(const unsigned* a, const unsigned* b, unsigned* c, int N) {
  __shared__ unsigned sa[32][32], sb[32][32];
  int x = threadIdx.x, y = threadIdx.y;
  unsigned sum = 0;
  for (int k0 = 0; k0 < N; k0 += 32) {
    for (int i = y; i < 32; i += 16)
      for (int j = x; j < 32; j += 16) {
        sa[i][j] = a[(blockIdx.y * 32 + i) * N + k0 + j];
        sb[i][j] = b[(k0 + i) * N + blockIdx.x * 32 + j];
      }
    __syncthreads();
    for (int k = 0; k < 32; k++) sum += (sa[2 * y][k] + sa[2 * y + 1][k]) * (sb[k][2 * x] + sb[k][2 * x + 1]);
    __syncthreads();
  }
  c[(blockIdx.y * 16 + y) * (N / 2) + blockIdx.x * 16 + x] = sum;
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
  raw<<<dim3(H / 16, H / 16), dim3(16, 16)>>>(a, b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
