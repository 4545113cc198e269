// Each thread caches 256 pair sums of B in a local array, and reuses them for 32 rows, two at a time.
#include <cuda_runtime.h>

__global__ void reduced(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int H = N / 2, j = blockIdx.x * 128 + threadIdx.x, i0 = blockIdx.y * 32;
  unsigned cache[256];
  for (int k0 = 0; k0 < N; k0 += 256) {
#pragma unroll 4
    for (int k = 0; k < 256; k++) cache[k] = B[(k0 + k) * N + 2 * j] + B[(k0 + k) * N + 2 * j + 1];
    for (int i = i0; i < i0 + 32; i += 2) {
      const unsigned* a = A + 2 * i * N + k0;
      unsigned s0 = k0 ? C[i * H + j] : 0, s1 = k0 ? C[(i + 1) * H + j] : 0;
#pragma unroll 4
      for (int k = 0; k < 256; k++) {
        s0 += (a[k] + a[N + k]) * cache[k];
        s1 += (a[2 * N + k] + a[3 * N + k]) * cache[k];
      }
      C[i * H + j] = s0;
      C[(i + 1) * H + j] = s1;
    }
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  reduced<<<dim3(H / 128, H / 32), 128>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
