// Persistent blocks walk over 128x128 tiles, with two cp.async buffers, ldmatrix and 32x64 outputs per warp.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

static __device__ __forceinline__ unsigned shared_address(const void* p) {
  return __cvta_generic_to_shared(p);
}

static __device__ __forceinline__ void copy16(half* dst, const half* src) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(shared_address(dst)), "l"(src) : "memory");
}

static __device__ __forceinline__ void mma(float (&d)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
  asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}

__global__ void __launch_bounds__(256, 2) persistent(const half* __restrict__ A, const half* __restrict__ B,
                                                     float* __restrict__ C, int M, int N, int K) {
  __shared__ __align__(16) half As[2][128][40], Bs[2][32][136];
  const int tid = threadIdx.x, lane = tid % 32, wm = tid / 64 * 32, wn = tid / 32 % 2 * 64;
  for (int tile = blockIdx.x; tile < (M / 128) * (N / 128); tile += gridDim.x) {
    const int m0 = tile / (N / 128) * 128, n0 = tile % (N / 128) * 128;
    auto prefetch = [&](int buf, int k0) {
      if (k0 < K) {
#pragma unroll
        for (int h = 0; h < 2; h++) {
          const int v = tid + h * 256;
          copy16(&As[buf][v / 4][v % 4 * 8], A + (m0 + v / 4) * K + k0 + v % 4 * 8);
          copy16(&Bs[buf][v / 16][v % 16 * 8], B + (k0 + v / 16) * N + n0 + v % 16 * 8);
        }
      }
      asm volatile("cp.async.commit_group;");
    };
    float acc[2][8][4] = {};
    prefetch(0, 0);
    for (int k0 = 0, buf = 0; k0 < K; k0 += 32, buf ^= 1) {
      prefetch(buf ^ 1, k0 + 32);
      asm volatile("cp.async.wait_group 1;" ::: "memory");
      __syncthreads();
#pragma unroll
      for (int k = 0; k < 32; k += 16) {
        unsigned a[2][4], b[4];
#pragma unroll
        for (int i = 0; i < 2; i++)
          asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                       : "=r"(a[i][0]), "=r"(a[i][1]), "=r"(a[i][2]), "=r"(a[i][3])
                       : "r"(shared_address(&As[buf][wm + i * 16 + lane % 16][k + lane / 16 * 8])));
#pragma unroll
        for (int j = 0; j < 4; j++) {
          asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
                       : "=r"(b[0]), "=r"(b[1]), "=r"(b[2]), "=r"(b[3])
                       : "r"(shared_address(&Bs[buf][k + lane % 16][wn + j * 16 + lane / 16 * 8])));
#pragma unroll
          for (int i = 0; i < 2; i++) {
            mma(acc[i][2 * j], a[i], b[0], b[1]);
            mma(acc[i][2 * j + 1], a[i], b[2], b[3]);
          }
        }
      }
      __syncthreads();
    }
#pragma unroll
    for (int i = 0; i < 2; i++)
#pragma unroll
      for (int j = 0; j < 8; j++) {
        float* out = C + (m0 + wm + i * 16 + lane / 4) * N + n0 + wn + j * 8 + lane % 4 * 2;
        *(float2*)out = make_float2(acc[i][j][0], acc[i][j][1]);
        *(float2*)(out + 8 * N) = make_float2(acc[i][j][2], acc[i][j][3]);
      }
  }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  persistent<<<256, 256>>>(A, B, C, M, N, K);
}
