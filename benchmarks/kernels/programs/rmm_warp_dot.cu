// The summed columns of B are stored as rows, then one warp computes each output as a dot product.
#include <cuda_runtime.h>

__global__ void fold(const unsigned* a, const unsigned* b, unsigned* p, unsigned* q, int N) {
  int k = blockIdx.x * 256 + threadIdx.x, i = blockIdx.y;
  p[i * N + k] = a[2 * i * N + k] + a[(2 * i + 1) * N + k];
  q[i * N + k] = b[k * N + 2 * i] + b[k * N + 2 * i + 1];
}

__global__ void dots(const unsigned* p, const unsigned* q, unsigned* c, int N) {
  int row = blockIdx.y * 8 + threadIdx.y, col = blockIdx.x;
  unsigned sum = 0;
  for (int k = threadIdx.x; k < N; k += 32) sum += p[row * N + k] * q[col * N + k];
  for (int d = 16; d > 0; d /= 2) sum += __shfl_down_sync(0xffffffff, sum, d);
  if (threadIdx.x == 0) c[row * (N / 2) + col] = sum;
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
  unsigned *p, *q;
  cudaMalloc(&p, bytes / 2);
  cudaMalloc(&q, bytes / 2);
  fold<<<dim3(N / 256, H), 256>>>(a, b, p, q, N);
  dots<<<dim3(H, H / 8), dim3(32, 8)>>>(p, q, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
  cudaFree(p);
  cudaFree(q);
}
