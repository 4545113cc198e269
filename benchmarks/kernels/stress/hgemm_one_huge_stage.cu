// One unpadded stage 256 deep fills 128 KB, so a single block per SM copies, waits and multiplies.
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

__global__ void __launch_bounds__(256) product(const half* A, const half* B, float* C, int N, int K) {
  extern __shared__ __align__(16) half tiles[];
  half *As = tiles, *Bs = tiles + 128 * 256;
  int t = threadIdx.x, l = t % 32, wm = t / 64 * 32, wn = t / 32 % 2 * 64;
  int m0 = blockIdx.y * 128, n0 = blockIdx.x * 128;
  float c[2][8][4] = {};
  for (int k0 = 0; k0 < K; k0 += 256) {
    for (int e = t * 8; e < 128 * 256; e += 2048) {
      __pipeline_memcpy_async(As + e, A + (m0 + e / 256) * K + k0 + e % 256, 16);
      __pipeline_memcpy_async(Bs + e, B + (k0 + e / 128) * N + n0 + e % 128, 16);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncthreads();
    for (int k = 0; k < 256; k += 16) {
      unsigned a[2][4], b[16];
#pragma unroll
      for (int i = 0; i < 2; i++) ldsm(a[i], As + (wm + i * 16 + l % 16) * 256 + k + l / 16 * 8);
#pragma unroll
      for (int j = 0; j < 4; j++) ldsmT(b + 4 * j, Bs + (k + l % 16) * 128 + wn + j * 16 + l / 16 * 8);
#pragma unroll
      for (int e = 0; e < 16; e++) mma(c[e / 8][e % 8], a[e / 8], b[e % 8 * 2], b[e % 8 * 2 + 1]);
    }
    __syncthreads();
  }
  float* out = C + (m0 + wm + l / 4) * N + n0 + wn + l % 4 * 2;
#pragma unroll
  for (int e = 0; e < 16; e++)
    for (int v = 0; v < 4; v++) out[(e / 8 * 16 + v / 2 * 8) * N + e % 8 * 8 + v % 2] = c[e / 8][e % 8][v];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, 131072);
  product<<<dim3(N / 128, M / 128), 256, 131072>>>(A, B, C, N, K);
}
