// Ten warps share 160x128 tiles with clamped rows, through three padded cp.async stages and ldmatrix.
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

struct Stage {
  half a[160][40], b[32][136];
};

__global__ void __launch_bounds__(320) product(const half* A, const half* B, float* C, int N, int K, int M) {
  extern __shared__ __align__(16) char bytes[];
  Stage* ring = (Stage*)bytes;
  int t = threadIdx.x, l = t % 32, wm = t / 64 * 32, wn = t / 32 % 2 * 64;
  int m0 = blockIdx.y * 160, n0 = blockIdx.x * 128, steps = K / 32;
  auto fetch = [&](int step) {
    Stage& s = ring[step % 3];
    if (step < steps) {
#pragma unroll
      for (int i = 0; i < 2; i++) {
        int e = t + i * 320, k0 = step * 32;
        __pipeline_memcpy_async(&s.a[e / 4][e % 4 * 8], A + min(m0 + e / 4, M - 1) * K + k0 + e % 4 * 8, 16);
        if (e < 512)
          __pipeline_memcpy_async(&s.b[e / 16][e % 16 * 8], B + (k0 + e / 16) * N + n0 + e % 16 * 8, 16);
      }
    }
    __pipeline_commit();
  };
  float c[2][8][4] = {};
  fetch(0);
  fetch(1);
  for (int step = 0; step < steps; step++) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(step + 2);
    Stage& s = ring[step % 3];
#pragma unroll
    for (int k = 0; k < 32; k += 16) {
      unsigned a[2][4], b[16];
#pragma unroll
      for (int i = 0; i < 2; i++) ldsm(a[i], &s.a[wm + i * 16 + l % 16][k + l / 16 * 8]);
#pragma unroll
      for (int j = 0; j < 4; j++) ldsmT(b + 4 * j, &s.b[k + l % 16][wn + j * 16 + l / 16 * 8]);
#pragma unroll
      for (int e = 0; e < 16; e++) mma(c[e / 8][e % 8], a[e / 8], b[e % 8 * 2], b[e % 8 * 2 + 1]);
    }
  }
  if (m0 + wm >= M) return;
#pragma unroll
  for (int e = 0; e < 16; e++) {
    float *p = C + (m0 + wm + e / 8 * 16 + l / 4) * N + n0 + wn + e % 8 * 8 + l % 4 * 2, *v = c[e / 8][e % 8];
    *(float2*)p = make_float2(v[0], v[1]);
    *(float2*)(p + 8 * N) = make_float2(v[2], v[3]);
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  cudaFuncSetAttribute(product, cudaFuncAttributeMaxDynamicSharedMemorySize, 3 * sizeof(Stage));
  product<<<dim3(N / 128, (M + 159) / 160), 320, 3 * sizeof(Stage)>>>(A, B, C, N, K, M);
}
