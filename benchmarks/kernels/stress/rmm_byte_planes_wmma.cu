// The pair sums are cut into four planes of bytes, and ten 8-bit wmma products rebuild each result.
#include <cuda_runtime.h>
#include <mma.h>
using namespace nvcuda;

__global__ void cut(const unsigned* A, const unsigned* B, unsigned char* P, unsigned char* Q, int N) {
  int e = blockIdx.x * 256 + threadIdx.x, i = e / N, k = e % N, plane = N * N / 2;
  unsigned a = A[2 * i * N + k] + A[(2 * i + 1) * N + k], b = B[k * N + 2 * i] + B[k * N + 2 * i + 1];
  int at = (i / 16 * (N / 16) + k / 16) * 256 + i % 16 * 16 + k % 16;
  for (int p = 0; p < 4; p++) P[p * plane + at] = a >> 8 * p, Q[p * plane + at] = b >> 8 * p;
}

__global__ void multiply(const unsigned char* P, const unsigned char* Q, int* C, int N) {
  int i = (blockIdx.y * 2 + threadIdx.z) * 16, j = (blockIdx.x * 4 + threadIdx.y) * 16, plane = N * N / 2;
  wmma::fragment<wmma::matrix_a, 16, 16, 16, unsigned char, wmma::row_major> a[4];
  wmma::fragment<wmma::matrix_b, 16, 16, 16, unsigned char, wmma::col_major> b[4];
  wmma::fragment<wmma::accumulator, 16, 16, 16, int> c[4];
  for (int p = 0; p < 4; p++) wmma::fill_fragment(c[p], 0);
  for (int k = 0; k < N; k += 16) {
#pragma unroll
    for (int p = 0; p < 4; p++) {
      wmma::load_matrix_sync(a[p], P + p * plane + i * N + k * 16, 16);
      wmma::load_matrix_sync(b[p], Q + p * plane + j * N + k * 16, 16);
    }
#pragma unroll
    for (int p = 0; p < 4; p++)
#pragma unroll
      for (int q = 0; q < 4 - p; q++) wmma::mma_sync(c[p + q], a[p], b[q], c[p + q]);
  }
  for (int e = 0; e < 8; e++) {
    unsigned total = 0;
    for (int p = 0; p < 4; p++) total += (unsigned)c[p].x[e] << 8 * p;
    c[0].x[e] = total;
  }
  wmma::store_matrix_sync(C + i * (N / 2) + j, c[0], N / 2, wmma::mem_row_major);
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
  cut<<<H * N / 256, 256>>>(A, B, (unsigned char*)P, (unsigned char*)Q, N);
  multiply<<<dim3(H / 64, H / 32), dim3(32, 4, 2)>>>((unsigned char*)P, (unsigned char*)Q, (int*)C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
  cudaFree(P);
  cudaFree(Q);
}
