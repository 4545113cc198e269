// A warp keeps 256x16 of B in registers, streams all rows of A past it, and adds to C atomically.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ __forceinline__ void mma(float* d, const unsigned* a, unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__global__ void __launch_bounds__(128) stream(const half* A, const half* B, float* C, int N, int K, int M) {
  int g = threadIdx.x / 4, q = threadIdx.x % 4;
  int n0 = (blockIdx.x * 4 + threadIdx.y) * 16, k0 = blockIdx.y * 256;
  const unsigned short* raw = (const unsigned short*)B;
  unsigned b[2][32];
#pragma unroll
  for (int e = 0; e < 64; e++) {
    int at = (k0 + e % 32 * 8 + 2 * q) * N + n0 + e / 32 * 8 + g;
    b[e / 32][e % 32] = raw[at] | (unsigned)raw[at + N] << 16;
  }
  for (int m = 0; m < M; m += 16) {
    float c[2][4] = {};
#pragma unroll
    for (int s = 0; s < 16; s++) {
      const unsigned* p = (const unsigned*)(A + (m + g) * K + k0 + s * 16) + q;
      unsigned a[4] = {p[0], p[4 * K], p[4], p[4 * K + 4]};
      for (int j = 0; j < 2; j++) mma(c[j], a, b[j][2 * s], b[j][2 * s + 1]);
    }
    for (int j = 0; j < 2; j++)
      for (int e = 0; e < 4; e++)
        atomicAdd(&C[(m + g + e / 2 * 8) * N + n0 + j * 8 + 2 * q + e % 2], c[j][e]);
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  stream<<<dim3(N / 64, K / 256), dim3(32, 4)>>>(A, B, C, N, K, M);
}
