// A first use of mma.sync: lanes gather their operands from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ void mma(float* c, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  int g = threadIdx.x / 4, q = threadIdx.x % 4 * 2, r = (blockIdx.y * 4 + threadIdx.y) * 16 + g,
      c = blockIdx.x * 32;
  float s[4][4] = {};
  for (int k = q; k < K; k += 16) {
    unsigned a[4], b[2];
    for (int i = 0; i < 4; i++) a[i] = *(const unsigned*)&A[(r + i % 2 * 8) * K + k + i / 2 * 8];
#pragma unroll
    for (int j = 0; j < 4; j++) {
      for (int i = 0; i < 2; i++) {
        const half* p = B + (k + i * 8) * N + c + j * 8 + g;
        b[i] = __half_as_ushort(p[0]) | (unsigned)__half_as_ushort(p[N]) << 16;
      }
      mma(s[j], a, b);
    }
  }
  for (int j = 0; j < 4; j++)
    for (int i = 0; i < 4; i++) C[(r + i / 2 * 8) * N + c + j * 8 + q + i % 2] = s[j][i];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 32, M / 64), dim3(32, 4)>>>(A, B, C, N, K);
}
