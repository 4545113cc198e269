// Two kernels halve the inputs, and a plain product follows.
#include <cuda_runtime.h>

__global__ void add_rows(const unsigned* A, unsigned* R, int N) {
  int k = blockIdx.x * 256 + threadIdx.x, r = blockIdx.y;
  R[r * N + k] = A[2 * r * N + k] + A[(2 * r + 1) * N + k];
}

__global__ void add_columns(const unsigned* B, unsigned* S) {
  int i = blockIdx.x * 256 + threadIdx.x;
  S[i] = B[2 * i] + B[2 * i + 1];
}

__global__ void multiply(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  int r = blockIdx.y * 16 + threadIdx.y, c = blockIdx.x * 16 + threadIdx.x;
  unsigned s = 0;
  for (int k = 0; k < N; k++) s += A[r * N + k] * B[k * (N / 2) + c];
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
  unsigned *R, *S;
  cudaMalloc(&R, bytes / 2);
  cudaMalloc(&S, bytes / 2);
  add_rows<<<dim3(N / 256, H), 256>>>(A, R, N);
  add_columns<<<N * H / 256, 256>>>(B, S);
  multiply<<<dim3(H / 16, H / 16), dim3(16, 16)>>>(R, S, C, N);
  cudaMemcpy(output, C, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(R);
  cudaFree(S);
}
