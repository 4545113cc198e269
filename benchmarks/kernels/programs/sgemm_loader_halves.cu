// Half of the threads load A and the others load B, as float2 values, then all make 2x2 results.
#include <cuda_runtime.h>

__global__ void mm(const float* A, const float* B, float* C, unsigned N, unsigned K) {
  __shared__ float2 sa[32][8], sb[16][16];
  unsigned t = threadIdx.x, x = t & 15, y = t >> 4;
  unsigned m0 = blockIdx.y << 5, n0 = blockIdx.x << 5;
  float c00 = 0, c01 = 0, c10 = 0, c11 = 0;
  for (unsigned k0 = 0; k0 < K; k0 += 16) {
    if (t < 128) {
      for (unsigned r = t >> 3; r < 32; r += 16)
        sa[r][t & 7] = ((const float2*)(A + (m0 + r) * K + k0))[t & 7];
    } else {
      for (unsigned r = y - 8; r < 16; r += 8) sb[r][x] = ((const float2*)(B + (k0 + r) * N + n0))[x];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 8; k++) {
      float2 a0 = sa[2 * y][k], a1 = sa[2 * y + 1][k], b0 = sb[2 * k][x], b1 = sb[2 * k + 1][x];
      c00 = fmaf(a0.y, b1.x, fmaf(a0.x, b0.x, c00));
      c01 = fmaf(a0.y, b1.y, fmaf(a0.x, b0.y, c01));
      c10 = fmaf(a1.y, b1.x, fmaf(a1.x, b0.x, c10));
      c11 = fmaf(a1.y, b1.y, fmaf(a1.x, b0.y, c11));
    }
    __syncthreads();
  }
  ((float2*)(C + (m0 + 2 * y) * N + n0))[x] = make_float2(c00, c01);
  ((float2*)(C + (m0 + 2 * y + 1) * N + n0))[x] = make_float2(c10, c11);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  mm<<<dim3(N / 32, M / 32), 256>>>(A, B, C, N, K);
}
