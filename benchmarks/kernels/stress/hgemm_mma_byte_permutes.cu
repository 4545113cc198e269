// Lanes read eight columns of B as uint4 from global memory and interleave two rows by byte permutes.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ __forceinline__ void mma(float* d, const unsigned* a, unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__global__ void __launch_bounds__(128) product(const half* A, const half* B, float* C, int N, int K) {
  int g = threadIdx.x / 4, q = threadIdx.x % 4;
  int m0 = blockIdx.y * 128 + threadIdx.y * 32, n0 = blockIdx.x * 64;
  float c[2][8][4] = {};
  for (int k = 0; k < K; k += 16) {
    unsigned a[2][4], b[4][4];
#pragma unroll
    for (int r = 0; r < 4; r++) {
      uint4 v = *(const uint4*)(B + (k + 2 * q + r % 2 + r / 2 * 8) * N + n0 + g * 8);
      b[r][0] = v.x, b[r][1] = v.y, b[r][2] = v.z, b[r][3] = v.w;
      for (int i = 0; i < 2; i++)
        a[i][r] = *(const unsigned*)(A + (m0 + i * 16 + g + r % 2 * 8) * K + k + 2 * q + r / 2 * 8);
    }
#pragma unroll
    for (int j = 0; j < 8; j++) {
      unsigned pick = j % 2 ? 0x7632 : 0x5410;
      unsigned lo = __byte_perm(b[0][j / 2], b[1][j / 2], pick);
      unsigned hi = __byte_perm(b[2][j / 2], b[3][j / 2], pick);
      for (int i = 0; i < 2; i++) mma(c[i][j], a[i], lo, hi);
    }
  }
#pragma unroll
  for (int i = 0; i < 2; i++)
#pragma unroll
    for (int j = 0; j < 8; j++)
      for (int e = 0; e < 4; e++)
        C[(m0 + i * 16 + g + e / 2 * 8) * N + n0 + (2 * q + e % 2) * 8 + j] = c[i][j][e];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 128), dim3(32, 4)>>>(A, B, C, N, K);
}
