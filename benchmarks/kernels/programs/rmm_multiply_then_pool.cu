// The full product is computed with shared tiles, then a second kernel adds each 2x2 square.
#include <cuda_runtime.h>

__global__ void product(const unsigned* a, const unsigned* b, unsigned* full, int N) {
  __shared__ unsigned sa[32][32], sb[32][32];
  int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 32, col = blockIdx.x * 32 + x;
  unsigned sum[4] = {};
  for (int k0 = 0; k0 < N; k0 += 32) {
    for (int i = 0; i < 4; i++) {
      int r = y + 8 * i;
      sa[r][x] = a[(row + r) * N + k0 + x];
      sb[r][x] = b[(k0 + r) * N + col];
    }
    __syncthreads();
    for (int k = 0; k < 32; k++)
      for (int i = 0; i < 4; i++) sum[i] += sa[y + 8 * i][k] * sb[k][x];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++) full[(row + y + 8 * i) * N + col] = sum[i];
}

__global__ void pool(const unsigned* full, unsigned* c, int N) {
  int row = blockIdx.y, col = blockIdx.x * 128 + threadIdx.x;
  const unsigned* p = full + 2 * row * N + 2 * col;
  c[row * (N / 2) + col] = p[0] + p[1] + p[N] + p[N + 1];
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
  unsigned* full;
  cudaMalloc(&full, bytes);
  product<<<dim3(N / 32, N / 32), dim3(32, 8)>>>(a, b, full, N);
  pool<<<dim3(H / 128, H), 128>>>(full, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
  cudaFree(full);
}
