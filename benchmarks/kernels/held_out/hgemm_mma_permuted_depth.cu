// Only B is shared. K is permuted alike in both inputs, so that one uint4 of A serves a lane for two steps.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ __forceinline__ void mma16816(float* d, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void __launch_bounds__(128)
    permuted(const half* __restrict__ A, const half* __restrict__ B, float* __restrict__ C, int N, int K) {
  // Each word holds two neighbouring values of k for one column.
  __shared__ unsigned pairs[16][66];
  const int tid = threadIdx.x, group = tid % 32 / 4, member = tid % 4;
  const int row = blockIdx.y * 128 + tid / 32 * 32 + group, n0 = blockIdx.x * 64;
  float acc[2][8][4] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    uint4 a[4];
#pragma unroll
    for (int i = 0; i < 4; i++) a[i] = *(const uint4*)(A + (row + 8 * i) * K + k0 + member * 8);
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int p = i * 4 + tid / 32, n = tid % 32 * 2;
      const unsigned even = *(const unsigned*)(B + (k0 + 2 * p) * N + n0 + n);
      const unsigned odd = *(const unsigned*)(B + (k0 + 2 * p + 1) * N + n0 + n);
      pairs[p][n] = __byte_perm(even, odd, 0x5410);
      pairs[p][n + 1] = __byte_perm(even, odd, 0x7632);
    }
    __syncthreads();
#pragma unroll
    for (int j = 0; j < 8; j++) {
      unsigned b[4];
#pragma unroll
      for (int w = 0; w < 4; w++) b[w] = pairs[member * 4 + w][j * 8 + group];
#pragma unroll
      for (int i = 0; i < 2; i++) {
        const uint4 upper = a[2 * i], lower = a[2 * i + 1];
        const unsigned first[4] = {upper.x, lower.x, upper.y, lower.y};
        const unsigned second[4] = {upper.z, lower.z, upper.w, lower.w};
        mma16816(acc[i][j], first, b);
        mma16816(acc[i][j], second, b + 2);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 8; j++)
      *(float2*)(C + (row + 8 * i) * N + n0 + j * 8 + member * 2) =
          make_float2(acc[i / 2][j][i % 2 * 2], acc[i / 2][j][i % 2 * 2 + 1]);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  permuted<<<dim3(N / 64, M / 128), 128>>>(A, B, C, N, K);
}
