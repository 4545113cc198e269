// mma.sync without ldmatrix: operands come from padded shared tiles, and B is packed from single halves.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ void mma(float* d, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void packed(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(16) half sa[128][40], sb[32][72];
  int t = threadIdx.x, g = t % 32 / 4, q = t % 4 * 2, wy = t / 32 * 32, row = blockIdx.y * 128,
      col = blockIdx.x * 64;
  float c[2][8][4] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    for (int r = t / 4; r < 128; r += 32)
      *(int4*)&sa[r][t % 4 * 8] = *(const int4*)&A[(row + r) * K + k0 + t % 4 * 8];
    for (int r = t / 8; r < 32; r += 16)
      *(int4*)&sb[r][t % 8 * 8] = *(const int4*)&B[(k0 + r) * N + col + t % 8 * 8];
    __syncthreads();
    for (int s = 0; s < 2; s++) {
      int k = 16 * s + q;
      unsigned a[2][4], b[2];
      for (int i = 0; i < 2; i++)
        for (int r = 0; r < 4; r++) a[i][r] = *(unsigned*)&sa[wy + 16 * i + g + r % 2 * 8][k + r / 2 * 8];
#pragma unroll
      for (int j = 0; j < 8; j++) {
        for (int r = 0; r < 2; r++) {
          unsigned low = __half_as_ushort(sb[k + 8 * r][8 * j + g]);
          unsigned high = __half_as_ushort(sb[k + 8 * r + 1][8 * j + g]);
          b[r] = low | high << 16;
        }
        for (int i = 0; i < 2; i++) mma(c[i][j], a[i], b);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 8; j++)
      for (int r = 0; r < 4; r++)
        C[(row + wy + 16 * i + g + r / 2 * 8) * N + col + 8 * j + q + r % 2] = c[i][j][r];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  packed<<<dim3(N / 64, M / 128), 128>>>(A, B, C, M, N, K);
}
