// A first use of ldmatrix and mma.sync: one unpadded buffer, and 16x32 outputs per warp.
#include <cuda_fp16.h>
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

__global__ void plain(const half* A, const half* B, float* C, int M, int N, int K) {
  __shared__ __align__(16) half sa[64][32], sb[32][64];
  int t = threadIdx.x, lane = t % 32, wy = t / 64 * 16, wx = t / 32 % 2 * 32, row = blockIdx.y * 64,
      col = blockIdx.x * 64;
  float c[4][4] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    *(int4*)&sa[t / 4][t % 4 * 8] = *(const int4*)&A[(row + t / 4) * K + k0 + t % 4 * 8];
    *(int4*)&sb[t / 8][t % 8 * 8] = *(const int4*)&B[(k0 + t / 8) * N + col + t % 8 * 8];
    __syncthreads();
    for (int k = 0; k < 32; k += 16) {
      unsigned a[4], b[4];
      load_x4(a, &sa[wy + lane % 16][k + lane / 16 * 8]);
      for (int j = 0; j < 2; j++) {
        load_x4_trans(b, &sb[k + lane % 16][wx + 16 * j + lane / 16 * 8]);
        mma(c[2 * j], a, b);
        mma(c[2 * j + 1], a, b + 2);
      }
    }
    __syncthreads();
  }
  for (int j = 0; j < 4; j++)
    for (int r = 0; r < 4; r++)
      C[(row + wy + lane / 4 + r / 2 * 8) * N + col + wx + 8 * j + lane % 4 * 2 + r % 2] = c[j][r];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  plain<<<dim3(N / 64, M / 64), 256>>>(A, B, C, M, N, K);
}
