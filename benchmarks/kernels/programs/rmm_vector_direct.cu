// Each thread computes two neighbouring outputs from vector loads, with no shared memory.
#include <cuda_runtime.h>

__global__ void pairs(const unsigned* a, const unsigned* b, unsigned* c, int N) {
  int row = blockIdx.y * 8 + threadIdx.y, pair = blockIdx.x * 32 + threadIdx.x;
  uint2 sum = make_uint2(0, 0);
  for (int k = 0; k < N; k += 2) {
    uint2 top = *(const uint2*)&a[2 * row * N + k];
    uint2 bottom = *(const uint2*)&a[(2 * row + 1) * N + k];
    uint4 u = *(const uint4*)&b[k * N + 4 * pair];
    uint4 v = *(const uint4*)&b[(k + 1) * N + 4 * pair];
    unsigned p = top.x + bottom.x, q = top.y + bottom.y;
    sum.x += p * (u.x + u.y) + q * (v.x + v.y);
    sum.y += p * (u.z + u.w) + q * (v.z + v.w);
  }
  *(uint2*)&c[row * (N / 2) + 2 * pair] = sum;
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
  pairs<<<dim3(H / 64, H / 8), dim3(32, 8)>>>(a, b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
