// A fixed grid strides over the outputs in both directions, with 64-bit sums and k unrolled by hand.
#include <cuda_runtime.h>

typedef unsigned long long ull;

__device__ ull term(const unsigned* A, const unsigned* B, long n, long i, long j, long k) {
  ull a = (ull)A[i * n + k] + A[(i + 1) * n + k];
  ull b = (ull)B[k * n + j] + B[k * n + j + 1];
  return a * b;
}

__global__ void reducedMultiply(const unsigned* A, const unsigned* B, unsigned* C, long n) {
  for (long i = blockIdx.y * blockDim.y + threadIdx.y; i < n / 2; i += gridDim.y * blockDim.y) {
    for (long j = blockIdx.x * blockDim.x + threadIdx.x; j < n / 2; j += gridDim.x * blockDim.x) {
      ull even = 0, odd = 0;
      for (long k = 0; k < n; k += 2) {
        even += term(A, B, n, 2 * i, 2 * j, k);
        odd += term(A, B, n, 2 * i, 2 * j, k + 1);
      }
      C[i * (n / 2) + j] = (unsigned)(even + odd);
    }
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  const size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, sizeof(int) * H * H);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  reducedMultiply<<<dim3(32, 32), dim3(16, 16)>>>(dA, dB, dC, N);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
