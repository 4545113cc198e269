// The m16n8k8 form of mma.sync, fed by two-matrix ldmatrix from padded tiles, with 32x32 outputs per warp.
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#include <stdint.h>

__global__ void mma1688(const half* A, const half* B, float* C, int N, int K) {
  __shared__ __align__(16) half sA[128][40];
  __shared__ __align__(16) half sB[32][72];
  const int tid = threadIdx.x, lane = tid & 31, wm = tid / 64 * 32, wn = (tid / 32 & 1) * 32;
  const int m0 = blockIdx.y * 128, n0 = blockIdx.x * 64;
  float d[2][4][4] = {};
  for (int k0 = 0; k0 < K; k0 += 32) {
    for (int r = tid / 4; r < 128; r += 64)
      *(uint4*)&sA[r][tid % 4 * 8] = *(const uint4*)&A[(m0 + r) * K + k0 + tid % 4 * 8];
    *(uint4*)&sB[tid / 8][tid % 8 * 8] = *(const uint4*)&B[(k0 + tid / 8) * N + n0 + tid % 8 * 8];
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 32; k += 8) {
      uint32_t a[2][2], b[4];
#pragma unroll
      for (int i = 0; i < 2; i++) {
        uint32_t pa = __cvta_generic_to_shared(&sA[wm + i * 16 + lane % 16][k]);
        uint32_t pb = __cvta_generic_to_shared(&sB[k + lane % 8][wn + i * 16 + (lane & 8)]);
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%0,%1}, [%2];"
                     : "=r"(a[i][0]), "=r"(a[i][1])
                     : "r"(pa));
        asm volatile("ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%0,%1}, [%2];"
                     : "=r"(b[2 * i]), "=r"(b[2 * i + 1])
                     : "r"(pb));
      }
#pragma unroll
      for (int i = 0; i < 2; i++)
#pragma unroll
        for (int j = 0; j < 4; j++)
          asm volatile(
              "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
              : "+f"(d[i][j][0]), "+f"(d[i][j][1]), "+f"(d[i][j][2]), "+f"(d[i][j][3])
              : "r"(a[i][0]), "r"(a[i][1]), "r"(b[j]));
    }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      for (int e = 0; e < 4; e++)
        C[(m0 + wm + i * 16 + lane / 4 + e / 2 * 8) * N + n0 + wn + j * 8 + lane % 4 * 2 + e % 2] =
            d[i][j][e];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  mma1688<<<dim3(N / 64, M / 128), 256>>>(A, B, C, N, K);
}
