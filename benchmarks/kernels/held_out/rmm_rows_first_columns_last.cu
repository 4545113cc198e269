// Rows of A are added first, a tiled product makes a matrix twice too wide, and its columns are added last.
#include <cuda_runtime.h>

__global__ void merge_rows(const unsigned* A, unsigned* rows, int N) {
  int k = blockIdx.x * blockDim.x + threadIdx.x, i = blockIdx.y;
  rows[i * N + k] = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
}

__global__ void wide_product(const unsigned* rows, const unsigned* B, unsigned* wide, int N) {
  __shared__ unsigned left[16][16];
  __shared__ uint4 right[16][16];
  int x = threadIdx.x, y = threadIdx.y;
  int i = blockIdx.y * 16 + y, j = (blockIdx.x * 16 + x) * 4;
  uint4 sum = make_uint4(0, 0, 0, 0);
  for (int base = 0; base < N; base += 16) {
    left[y][x] = rows[i * N + base + x];
    right[y][x] = *(const uint4*)&B[(base + y) * N + j];
    __syncthreads();
    for (int k = 0; k < 16; k++) {
      unsigned a = left[y][k];
      uint4 b = right[k][x];
      sum.x += a * b.x;
      sum.y += a * b.y;
      sum.z += a * b.z;
      sum.w += a * b.w;
    }
    __syncthreads();
  }
  *(uint4*)&wide[i * N + j] = sum;
}

__global__ void merge_columns(const unsigned* wide, unsigned* C) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  C[i] = wide[2 * i] + wide[2 * i + 1];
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
  unsigned *rows, *wide;
  cudaMalloc(&rows, bytes / 2);
  cudaMalloc(&wide, bytes / 2);
  merge_rows<<<dim3(N / 256, H), 256>>>(dA, rows, N);
  wide_product<<<dim3(N / 64, H / 16), dim3(16, 16)>>>(rows, dB, wide, N);
  merge_columns<<<H * H / 256, 256>>>(wide, dC);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(rows);
  cudaFree(wide);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
