// Rows of A and columns of B are added in place, then a plain kernel multiplies the sums.
#include <cuda_runtime.h>

__global__ void fold(unsigned* a, unsigned* b, int N) {
  int i = blockIdx.x * 256 + threadIdx.x;
  a[i / N * 2 * N + i % N] += a[(i / N * 2 + 1) * N + i % N];
  b[2 * i] += b[2 * i + 1];
}

__global__ void multiply(const unsigned* a, const unsigned* b, unsigned* c, int N) {
  int row = blockIdx.y * 32 + threadIdx.y, col = blockIdx.x * 32 + threadIdx.x;
  unsigned sum = 0;
  for (int k = 0; k < N; k++) sum += a[2 * row * N + k] * b[k * N + 2 * col];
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
  fold<<<N * H / 256, 256>>>(a, b, N);
  multiply<<<dim3(H / 32, H / 32), dim3(32, 32)>>>(a, b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
