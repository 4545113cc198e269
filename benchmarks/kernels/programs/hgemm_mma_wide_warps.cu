// Double-buffered asynchronous copies feed ldmatrix, with 64 by 64 results per warp.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__device__ void mma(float* c, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void multiply(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(32) half sa[2][128][40], sb[2][32][136];
  int t = threadIdx.x, l = t % 32, y = t / 64 * 64, x = t / 32 % 2 * 64, r = blockIdx.y * 128,
      c = blockIdx.x * 128;
  auto fetch = [&](int p) {
    for (int i = 0; i < 4; i++) {
      int e = t + i * 128;
      __pipeline_memcpy_async(&sa[p & 1][e / 4][e % 4 * 8], A + (r + e / 4) * K + p * 32 + e % 4 * 8, 16);
      __pipeline_memcpy_async(&sb[p & 1][e / 16][e % 16 * 8], B + (p * 32 + e / 16) * N + c + e % 16 * 8, 16);
    }
    __pipeline_commit();
  };
  float s[4][8][4] = {};
  fetch(0);
  for (int p = 0; p < K / 32; p++) {
    __pipeline_wait_prior(0);
    __syncthreads();
    if (p + 1 < K / 32) fetch(p + 1);
#pragma unroll
    for (int k = 0; k < 2; k++) {
      unsigned a[4][4], b[2];
#pragma unroll
      for (int i = 0; i < 4; i++) {
        unsigned at = __cvta_generic_to_shared(&sa[p & 1][y + i * 16 + l % 16][k * 16 + l / 16 * 8]);
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                     : "=r"(a[i][0]), "=r"(a[i][1]), "=r"(a[i][2]), "=r"(a[i][3])
                     : "r"(at));
      }
#pragma unroll
      for (int j = 0; j < 8; j++) {
        unsigned at = __cvta_generic_to_shared(&sb[p & 1][k * 16 + l % 16][x + j * 8]);
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                     : "=r"(b[0]), "=r"(b[1])
                     : "r"(at));
#pragma unroll
        for (int i = 0; i < 4; i++) mma(s[i][j], a[i], b);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 8; j++)
      for (int h = 0; h < 2; h++)
        *(float2*)&C[(r + y + i * 16 + h * 8 + l / 4) * N + c + x + j * 8 + l % 4 * 2] =
            make_float2(s[i][j][h * 2], s[i][j][h * 2 + 1]);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 128), 128>>>(A, B, C, N, K);
}
