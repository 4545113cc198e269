// One swizzled buffer of plain copies feeds mma.sync, and lanes trade results so that they can store float4.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ __forceinline__ void mma16816(float* d, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ __forceinline__ void ldmatrix(unsigned* r, const void* p) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"((unsigned)__cvta_generic_to_shared(p))
               : "memory");
}

__device__ __forceinline__ void ldmatrix_trans(unsigned* r, const void* p) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"((unsigned)__cvta_generic_to_shared(p))
               : "memory");
}

// The place of a 16-byte chunk in a tile whose rows have eight of them.
__device__ __forceinline__ int swizzle(int row, int chunk) { return row * 8 + (chunk ^ (row & 7)); }

__global__ void __launch_bounds__(128)
    swizzled(const half* __restrict__ A, const half* __restrict__ B, float* __restrict__ C, int N, int K) {
  __shared__ uint4 As[128 * 8], Bs[64 * 8];
  const int tid = threadIdx.x, lane = tid & 31, wm = (tid >> 6) * 64, wn = (tid >> 5 & 1) * 32;
  const int m0 = blockIdx.x * 128, n0 = blockIdx.y * 64;
  float acc[4][4][4] = {};
  for (int k0 = 0; k0 < K; k0 += 64) {
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int row = i * 16 + (tid >> 3), chunk = tid & 7;
      As[swizzle(row, chunk)] = __ldg((const uint4*)(A + (m0 + row) * K + k0) + chunk);
      if (i < 4) Bs[swizzle(row, chunk)] = __ldg((const uint4*)(B + (k0 + row) * N + n0) + chunk);
    }
    __syncthreads();
#pragma unroll
    for (int s = 0; s < 4; s++) {
      unsigned a[4], b[8];
      ldmatrix_trans(b, &Bs[swizzle(s * 16 + (lane & 15), wn / 8 + (lane >> 4))]);
      ldmatrix_trans(b + 4, &Bs[swizzle(s * 16 + (lane & 15), wn / 8 + 2 + (lane >> 4))]);
#pragma unroll
      for (int i = 0; i < 4; i++) {
        ldmatrix(a, &As[swizzle(wm + i * 16 + (lane & 15), s * 2 + (lane >> 4))]);
#pragma unroll
        for (int j = 0; j < 4; j++) mma16816(acc[i][j], a, b + 2 * j);
      }
    }
    __syncthreads();
  }
  // Even lanes end with four values of the upper row, and odd lanes with four of the lower.
  const bool odd = lane & 1;
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 4; j++) {
      const float* d = acc[i][j];
      const float x = __shfl_xor_sync(~0u, odd ? d[0] : d[2], 1);
      const float y = __shfl_xor_sync(~0u, odd ? d[1] : d[3], 1);
      const int row = m0 + wm + i * 16 + (lane >> 2) + odd * 8, col = n0 + wn + j * 8 + (lane & 2) * 2;
      *(float4*)(C + row * N + col) = odd ? make_float4(x, y, d[2], d[3]) : make_float4(d[0], d[1], x, y);
    }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  swizzled<<<dim3(M / 128, N / 64), 128>>>(A, B, C, N, K);
}
