// Unsummed tiles arrive through three cp.async stages, and pairs are added in registers for 8x8 outputs.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__global__ void __launch_bounds__(128) reduced(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  __shared__ __align__(16) unsigned As[3][128][8], Bs[3][8][256];
  int t = threadIdx.x, x = t % 16, y = t / 16;
  A += blockIdx.y * 128 * N;
  B += blockIdx.x * 256;
  auto fetch = [&](int step) {
    int s = step % 3, k0 = step * 8;
    if (k0 < N) {
      for (int r = t / 2; r < 128; r += 64)
        __pipeline_memcpy_async(&As[s][r][t % 2 * 4], A + r * N + k0 + t % 2 * 4, 16);
      for (int k = t / 64; k < 8; k += 2)
        __pipeline_memcpy_async(&Bs[s][k][t % 64 * 4], B + (k0 + k) * N + t % 64 * 4, 16);
    }
    __pipeline_commit();
  };
  unsigned c[8][8] = {};
  fetch(0);
  fetch(1);
  for (int step = 0; step < N / 8; step++) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(step + 2);
    int s = step % 3;
#pragma unroll
    for (int k = 0; k < 8; k++) {
      unsigned a[8], b[8];
      for (int i = 0; i < 8; i++) a[i] = As[s][2 * (i * 8 + y)][k] + As[s][2 * (i * 8 + y) + 1][k];
      for (int v = 0; v < 4; v++) {
        uint4 q = *(uint4*)&Bs[s][k][v * 64 + x * 4];
        b[2 * v] = q.x + q.y, b[2 * v + 1] = q.z + q.w;
      }
#pragma unroll
      for (int e = 0; e < 64; e++) c[e / 8][e % 8] += a[e / 8] * b[e % 8];
    }
  }
  C += (blockIdx.y * 64 + y) * (N / 2) + blockIdx.x * 128 + x * 2;
#pragma unroll
  for (int i = 0; i < 8; i++)
    for (int v = 0; v < 4; v++)
      *(uint2*)&C[i * 8 * (N / 2) + v * 32] = make_uint2(c[i][2 * v], c[i][2 * v + 1]);
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  unsigned *A, *B, *C;
  cudaMalloc(&A, sizeof(int) * N * N);
  cudaMalloc(&B, sizeof(int) * N * N);
  cudaMalloc(&C, sizeof(int) * H * H);
  cudaMemcpy(A, matA, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  cudaMemcpy(B, matB, sizeof(int) * N * N, cudaMemcpyHostToDevice);
  reduced<<<dim3(H / 128, H / 64), 128>>>(A, B, C, N);
  cudaMemcpy(output, C, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(A);
  cudaFree(B);
  cudaFree(C);
}
