// A thread keeps 32 pair sums of B in registers, and adds a short dot product to every row atomically.
#include <cuda_runtime.h>

__global__ void scatter(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int j = blockIdx.x * 128 + threadIdx.x, k0 = blockIdx.y * 32, H = N / 2;
  unsigned b[32];
#pragma unroll
  for (int k = 0; k < 32; k++) b[k] = B[(k0 + k) * N + 2 * j] + B[(k0 + k) * N + 2 * j + 1];
  for (int i = 0; i < H; i++) {
    const uint4 *top = (const uint4*)(A + 2 * i * N + k0), *low = top + N / 4;
    unsigned sum = 0;
#pragma unroll
    for (int v = 0; v < 8; v++) {
      uint4 p = top[v], q = low[v];
      sum += (p.x + q.x) * b[4 * v] + (p.y + q.y) * b[4 * v + 1];
      sum += (p.z + q.z) * b[4 * v + 2] + (p.w + q.w) * b[4 * v + 3];
    }
    atomicAdd(&C[i * H + j], sum);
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
  cudaMemset(C, 0, sizeof(int) * H * H);
  scatter<<<dim3(H / 128, N / 32), 128>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
