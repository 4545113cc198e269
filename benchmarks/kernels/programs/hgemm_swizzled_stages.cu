// Three stages of asynchronous copies into swizzled tiles, with ldmatrix and 64x64 outputs per warp.
#include <cuda_fp16.h>
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

__device__ void mma(float* d, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ void load_x4(unsigned* r, const half* p) {
  unsigned address = __cvta_generic_to_shared(p);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(address));
}

__device__ void load_x4_trans(unsigned* r, const half* p) {
  unsigned address = __cvta_generic_to_shared(p);
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"(address));
}

__device__ int at_a(int r, int chunk) { return r * 32 + (chunk ^ (r / 2 % 4)) * 8; }

__device__ int at_b(int r, int chunk) { return r * 128 + (chunk ^ (r % 8)) * 8; }

__global__ void __launch_bounds__(128) stages(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(128) half sa[3][4096], sb[3][4096];
  int t = threadIdx.x, lane = t % 32, wy = t / 64 * 64, wx = t / 32 % 2 * 64, row = blockIdx.y * 128,
      col = blockIdx.x * 128;
  auto fetch = [&](int tile) {
    if (tile * 32 < K)
      for (int p = 0; p < 4; p++) {
        int i = t + 128 * p;
        __pipeline_memcpy_async(&sa[tile % 3][at_a(i / 4, i % 4)],
                                &A[(row + i / 4) * K + tile * 32 + i % 4 * 8], 16);
        __pipeline_memcpy_async(&sb[tile % 3][at_b(i / 16, i % 16)],
                                &B[(tile * 32 + i / 16) * N + col + i % 16 * 8], 16);
      }
    __pipeline_commit();
  };
  float c[4][8][4] = {};
  fetch(0);
  fetch(1);
  for (int tile = 0; tile < K / 32; tile++) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(tile + 2);
#pragma unroll
    for (int k = 0; k < 2; k++) {
      unsigned a[4][4], b[4][4];
      for (int i = 0; i < 4; i++) {
        load_x4(a[i], &sa[tile % 3][at_a(wy + 16 * i + lane % 16, 2 * k + lane / 16)]);
        load_x4_trans(b[i], &sb[tile % 3][at_b(16 * k + lane % 16, wx / 8 + 2 * i + lane / 16)]);
      }
#pragma unroll
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 8; j++) mma(c[i][j], a[i], &b[j / 2][j % 2 * 2]);
    }
  }
  C += (row + wy + lane / 4) * N + col + wx + lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 8; j++)
      for (int r = 0; r < 2; r++)
        *(float2*)&C[(16 * i + 8 * r) * N + 8 * j] = make_float2(c[i][j][2 * r], c[i][j][2 * r + 1]);
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  stages<<<dim3(N / 128, M / 128), 128>>>(A, B, C, M, N, K);
}
