// A vector kernel halves both inputs, then double-buffered asynchronous copies feed 8x8 outputs per thread.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__global__ void halve(const uint2* A, const uint4* B, uint2* P, uint2* Q, int H) {
  int i = blockIdx.x * 256 + threadIdx.x, row = i / H;
  uint2 u = A[i + row * H], v = A[i + row * H + H];
  uint4 w = B[i];
  P[i] = make_uint2(u.x + v.x, u.y + v.y);
  Q[i] = make_uint2(w.x + w.y, w.z + w.w);
}

__global__ void __launch_bounds__(128) product(const unsigned* __restrict__ P, const unsigned* __restrict__ Q,
                                               unsigned* __restrict__ C, int H, int N) {
  __shared__ __align__(16) unsigned p[2][64][20], q[2][16][128];
  const int t = threadIdx.x, tx = t % 16, ty = t / 16;
  P += blockIdx.y * 64 * N;
  Q += blockIdx.x * 128;
  auto stage = [&](int buffer, int k0) {
    for (int r = 0; r < 64; r += 32)
      __pipeline_memcpy_async(&p[buffer][r + t / 4][t % 4 * 4], P + (r + t / 4) * N + k0 + t % 4 * 4, 16);
    for (int r = 0; r < 16; r += 4)
      __pipeline_memcpy_async(&q[buffer][r + t / 32][t % 32 * 4], Q + (k0 + r + t / 32) * H + t % 32 * 4, 16);
    __pipeline_commit();
  };
  unsigned acc[8][8] = {};
  stage(0, 0);
  for (int step = 0; step < N / 16; step++) {
    const int now = step & 1;
    __pipeline_wait_prior(0);
    __syncthreads();
    if (step + 1 < N / 16) stage(now ^ 1, (step + 1) * 16);
#pragma unroll
    for (int k = 0; k < 16; k++)
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++)
          acc[i][j] += p[now][ty + 8 * i][k] * q[now][k][j / 4 * 64 + tx * 4 + j % 4];
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
    uint4* out = (uint4*)(C + (blockIdx.y * 64 + ty + 8 * i) * H + blockIdx.x * 128);
    out[tx] = make_uint4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
    out[tx + 16] = make_uint4(acc[i][4], acc[i][5], acc[i][6], acc[i][7]);
  }
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  const int H = N / 2;
  unsigned* sums;
  cudaMalloc(&sums, bytes);
  halve<<<H * H / 256, 256>>>((uint2*)dA, (uint4*)dB, (uint2*)sums, (uint2*)(sums + H * N), H);
  product<<<dim3(H / 128, H / 64), 128>>>(sums, sums + H * N, dC, H, N);
  cudaDeviceSynchronize();
  cudaFree(sums);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
