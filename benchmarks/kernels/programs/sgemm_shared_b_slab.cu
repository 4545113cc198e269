// Only B is shared. Each thread reads two rows of A as float4 values and makes 2x4 results.
#include <cuda_runtime.h>

__device__ inline void axpy(float4& y, float a, const float4& x) {
  y.x += a * x.x;
  y.y += a * x.y;
  y.z += a * x.z;
  y.w += a * x.w;
}

__global__ void gemm(const float4* __restrict__ A, const float4* __restrict__ B, float4* __restrict__ C,
                     int n4, int k4) {
  __shared__ float4 slab[32][16];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * 32 + ty * 2, col = blockIdx.x * 16 + tx;
  float4 acc[2] = {};
  for (int base = 0; base < k4; base += 8) {
    slab[ty][tx] = B[(base * 4 + ty) * n4 + col];
    slab[ty + 16][tx] = B[(base * 4 + ty + 16) * n4 + col];
    __syncthreads();
#pragma unroll
    for (int q = 0; q < 8; q++) {
      for (int i = 0; i < 2; i++) {
        float4 a = A[(row + i) * k4 + base + q];
        axpy(acc[i], a.x, slab[4 * q][tx]);
        axpy(acc[i], a.y, slab[4 * q + 1][tx]);
        axpy(acc[i], a.z, slab[4 * q + 2][tx]);
        axpy(acc[i], a.w, slab[4 * q + 3][tx]);
      }
    }
    __syncthreads();
  }
  C[row * n4 + col] = acc[0];
  C[(row + 1) * n4 + col] = acc[1];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  gemm<<<dim3(N / 64, M / 32), dim3(16, 16)>>>((const float4*)A, (const float4*)B, (float4*)C, N / 4, K / 4);
}
