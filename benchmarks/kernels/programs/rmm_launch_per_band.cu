// One launch for each band of 64 output rows, with only B in shared memory.
#include <cuda_runtime.h>

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N, int first) {
  __shared__ unsigned b[16][17];
  int x = threadIdx.x, y = threadIdx.y, r = first + blockIdx.y * 16 + y, c = blockIdx.x * 16 + x;
  unsigned s = 0;
  for (int p = 0; p < N; p += 16) {
    b[y][x] = B[(p + y) * N + 2 * c] + B[(p + y) * N + 2 * c + 1];
    __syncthreads();
    for (int k = 0; k < 16; k++) s += (A[2 * r * N + p + k] + A[(2 * r + 1) * N + p + k]) * b[k][x];
    __syncthreads();
  }
  C[r * (N / 2) + c] = s;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, bytes);
  cudaMalloc(&B, bytes);
  cudaMalloc(&C, bytes / 4);
  cudaMemcpy(A, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, bytes, cudaMemcpyHostToDevice);
  for (int r = 0; r < H; r += 64) multiply<<<dim3(H / 16, 4), dim3(16, 16)>>>(A, B, C, N, r);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
