// Both summed matrices are packed with k as the row, then multiplied in 8x8 patches with vector copies.
#include <cuda_runtime.h>

__global__ void pack(const unsigned* a, const unsigned* b, unsigned* p, unsigned* q, int N) {
  int i = blockIdx.x * 16 + threadIdx.x, k = blockIdx.y * 16 + threadIdx.y;
  p[k * (N / 2) + i] = a[2 * i * N + k] + a[(2 * i + 1) * N + k];
  q[k * (N / 2) + i] = b[k * N + 2 * i] + b[k * N + 2 * i + 1];
}

__global__ void __launch_bounds__(256) outer(const unsigned* p, const unsigned* q, unsigned* c, int N) {
  __shared__ __align__(16) unsigned sp[16][128], sq[16][128];
  int t = threadIdx.x, x = t % 16 * 8, y = t / 16 * 8, row = blockIdx.y * 128, col = blockIdx.x * 128,
      H = N / 2;
  unsigned sum[8][8] = {};
  for (int k0 = 0; k0 < N; k0 += 16) {
    for (int k = t / 32; k < 16; k += 8) {
      int i = t % 32 * 4;
      *(uint4*)&sp[k][i] = *(const uint4*)&p[(k0 + k) * H + row + i];
      *(uint4*)&sq[k][i] = *(const uint4*)&q[(k0 + k) * H + col + i];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 8; i++)
        for (int j = 0; j < 8; j++) sum[i][j] += sp[k][y + i] * sq[k][x + j];
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
    for (int j = 0; j < 8; j++) c[(row + y + i) * H + col + x + j] = sum[i][j];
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
  pack<<<dim3(H / 16, N / 16), dim3(16, 16)>>>(a, b, p, q, N);
  outer<<<dim3(H / 128, H / 128), 256>>>(p, q, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
  cudaFree(p);
  cudaFree(q);
}
