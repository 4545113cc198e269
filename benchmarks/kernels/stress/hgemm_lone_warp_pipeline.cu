// A block is one warp with its own two cp.async stages, and makes 64x64 outputs with mma.sync.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__device__ __forceinline__ void mma(float* d, const unsigned* a, unsigned b0, unsigned b1) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__device__ __forceinline__ void ldsm(unsigned* r, const half* p) {
  unsigned at = __cvta_generic_to_shared(p);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(at)
               : "memory");
}

__device__ __forceinline__ void ldsmT(unsigned* r, const half* p) {
  unsigned at = __cvta_generic_to_shared(p);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(at)
               : "memory");
}

__global__ void __launch_bounds__(32) product(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(16) half As[2][64][40], Bs[2][32][72];
  int l = threadIdx.x, m0 = blockIdx.y * 64, n0 = blockIdx.x * 64;
  auto fetch = [&](int s, int k0) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      int r = i * 8 + l / 4, k = i * 4 + l / 8;
      __pipeline_memcpy_async(&As[s][r][l % 4 * 8], A + (m0 + r) * K + k0 + l % 4 * 8, 16);
      __pipeline_memcpy_async(&Bs[s][k][l % 8 * 8], B + (k0 + k) * N + n0 + l % 8 * 8, 16);
    }
  };
  float c[4][8][4] = {};
  fetch(0, 0);
  __pipeline_commit();
  for (int k0 = 0, s = 0; k0 < K; k0 += 32, s ^= 1) {
    if (k0 + 32 < K) fetch(s ^ 1, k0 + 32);
    __pipeline_commit();
    __pipeline_wait_prior(1);
    __syncwarp();
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      unsigned a[4][4], b[16];
#pragma unroll
      for (int i = 0; i < 4; i++) {
        ldsm(a[i], &As[s][i * 16 + l % 16][k + l / 16 * 8]);
        ldsmT(b + 4 * i, &Bs[s][k + l % 16][i * 16 + l / 16 * 8]);
      }
#pragma unroll
      for (int e = 0; e < 32; e++) mma(c[e / 8][e % 8], a[e / 8], b[e % 8 * 2], b[e % 8 * 2 + 1]);
    }
    __syncwarp();
  }
#pragma unroll
  for (int e = 0; e < 32; e++) {
    float *p = C + (m0 + e / 8 * 16 + l / 4) * N + n0 + e % 8 * 8 + l % 4 * 2, *v = c[e / 8][e % 8];
    *(float2*)p = make_float2(v[0], v[1]);
    *(float2*)(p + 8 * N) = make_float2(v[2], v[3]);
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 64), 32>>>(A, B, C, N, K);
}
