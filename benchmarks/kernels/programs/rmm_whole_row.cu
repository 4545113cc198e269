// A block keeps one whole summed row of A in shared memory and loops over the output columns.
#include <cuda_runtime.h>

__global__ void whole_row(const unsigned* a, const uint2* b, unsigned* c, int N) {
  extern __shared__ unsigned line[];
  int row = blockIdx.x, H = N / 2;
  for (int k = threadIdx.x; k < N; k += blockDim.x) line[k] = a[2 * row * N + k] + a[(2 * row + 1) * N + k];
  __syncthreads();
  for (int col = threadIdx.x; col < H; col += blockDim.x) {
    unsigned sum = 0;
    for (int k = 0; k < N; k++) {
      uint2 v = b[k * H + col];
      sum += line[k] * (v.x + v.y);
    }
    c[row * H + col] = sum;
  }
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
  whole_row<<<H, 512, N * sizeof(unsigned)>>>(a, (const uint2*)b, c, N);
  cudaMemcpy(output, c, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(a);
  cudaFree(b);
  cudaFree(c);
}
