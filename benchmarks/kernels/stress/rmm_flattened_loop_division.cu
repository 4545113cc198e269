// One flat 64-bit loop covers a thread's rows and all of k, and divides to recover them at each step.
#include <cuda_runtime.h>

__global__ void addPairs(const unsigned* A, const unsigned* B, unsigned* P, unsigned* Q, int N) {
  int e = blockIdx.x * blockDim.x + threadIdx.x, i = e / N, k = e % N;
  P[e] = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
  Q[e] = B[2 * e] + B[2 * e + 1];
}

__global__ void flat(const unsigned* P, const unsigned* Q, unsigned* C, int N, int rows) {
  size_t H = N / 2, j = (blockIdx.x * 32 + threadIdx.x) * 4, i0 = (blockIdx.y * 8 + threadIdx.y) * rows;
  uint4 c = {0, 0, 0, 0};
  for (size_t step = 0; step < (size_t)rows * N; step++) {
    size_t i = i0 + step / N, k = step % N;
    unsigned a = P[i * N + k];
    uint4 b = *(const uint4*)&Q[k * H + j];
    c.x += a * b.x, c.y += a * b.y, c.z += a * b.z, c.w += a * b.w;
    if (k == N - 1) {
      *(uint4*)&C[i * H + j] = c;
      c = make_uint4(0, 0, 0, 0);
    }
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C, *P, *Q;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMalloc(&P, sizeof(int) * H * N);
  cudaMalloc(&Q, sizeof(int) * N * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  addPairs<<<H * N / 256, 256>>>(A, B, P, Q, N);
  flat<<<dim3(H / 128, H / 16), dim3(32, 8)>>>(P, Q, C, N, 2);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(P);
  cudaFree(Q);
}
