// Each thread sums 16 rows of one column over half of k and adds the results with atomics.
#include <cuda_runtime.h>

__global__ void slices(const unsigned* a, const unsigned* b, unsigned* c, int N) {
  __shared__ unsigned sa[16][128];
  int t = threadIdx.x, row = blockIdx.y * 16, col = blockIdx.x * 128 + t, H = N / 2;
  unsigned sum[16] = {};
  for (int k0 = blockIdx.z * H; k0 < (blockIdx.z + 1) * H; k0 += 128) {
    for (int i = 0; i < 16; i++)
      sa[i][t] = a[2 * (row + i) * N + k0 + t] + a[(2 * (row + i) + 1) * N + k0 + t];
    __syncthreads();
    for (int k = 0; k < 128; k++) {
      unsigned v = b[(k0 + k) * N + 2 * col] + b[(k0 + k) * N + 2 * col + 1];
      for (int i = 0; i < 16; i++) sum[i] += sa[i][k] * v;
    }
    __syncthreads();
  }
  for (int i = 0; i < 16; i++) atomicAdd(&c[(row + i) * H + col], sum[i]);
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
  cudaMemset(c, 0, bytes / 4);
  slices<<<dim3(H / 128, H / 16, 2), 128>>>(a, b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
