// 128x256 tiles with 8x16 results per thread, double-buffered both in shared memory and in operand registers.
#include <cuda_runtime.h>

#define FLOAT4(x) (*reinterpret_cast<float4*>(&(x)))
#define CFLOAT4(x) (*reinterpret_cast<const float4*>(&(x)))

__global__ void __launch_bounds__(256)
    sgemm_128x256x8(const float* __restrict__ A, const float* __restrict__ B, float* __restrict__ C, int N,
                    int K) {
  __shared__ __align__(16) float As[2][8][132];
  __shared__ __align__(16) float Bs[2][8][256];
  const int tid = threadIdx.x, warp = tid / 32, lane = tid % 32;
  const int row = warp / 2 * 32 + lane / 8 * 4, col = warp % 2 * 128 + lane % 8 * 4;
  const float* a_ptr = A + (blockIdx.y * 128 + tid / 2) * K + tid % 2 * 4;
  const float* b_ptr = B + warp * N + blockIdx.x * 256 + lane * 4;
  float4 next_a, next_b0, next_b1;
  __align__(16) float a[2][8];
  __align__(16) float b[2][16];
  float acc[8][16] = {};

  auto fetch = [&](int k0) {
    next_a = CFLOAT4(a_ptr[k0]);
    next_b0 = CFLOAT4(b_ptr[k0 * N]);
    next_b1 = CFLOAT4(b_ptr[k0 * N + 128]);
  };
  auto stash = [&](int buf) {
    As[buf][tid % 2 * 4 + 0][tid / 2] = next_a.x;
    As[buf][tid % 2 * 4 + 1][tid / 2] = next_a.y;
    As[buf][tid % 2 * 4 + 2][tid / 2] = next_a.z;
    As[buf][tid % 2 * 4 + 3][tid / 2] = next_a.w;
    FLOAT4(Bs[buf][warp][lane * 4]) = next_b0;
    FLOAT4(Bs[buf][warp][lane * 4 + 128]) = next_b1;
  };
  auto operands = [&](int slot, int buf, int k) {
#pragma unroll
    for (int i = 0; i < 2; i++) FLOAT4(a[slot][i * 4]) = FLOAT4(As[buf][k][row + i * 16]);
#pragma unroll
    for (int j = 0; j < 4; j++) FLOAT4(b[slot][j * 4]) = FLOAT4(Bs[buf][k][col + j * 32]);
  };

  fetch(0);
  stash(0);
  __syncthreads();
  operands(0, 0, 0);
  int buf = 0;
  for (int k0 = 0; k0 < K; k0 += 8) {
    const bool more = k0 + 8 < K;
    if (more) fetch(k0 + 8);
#pragma unroll
    for (int k = 0; k < 8; k++) {
      if (k == 7 && more) {
        buf ^= 1;
        stash(buf);
        __syncthreads();
      }
      operands((k + 1) % 2, buf, (k + 1) % 8);
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 16; j++) acc[i][j] += a[k % 2][i] * b[k % 2][j];
    }
  }
#pragma unroll
  for (int i = 0; i < 8; i++)
#pragma unroll
    for (int j = 0; j < 16; j += 4)
      FLOAT4(C[(blockIdx.y * 128 + row + i / 4 * 16 + i % 4) * N + blockIdx.x * 256 + col + j * 8]) =
          make_float4(acc[i][j], acc[i][j + 1], acc[i][j + 2], acc[i][j + 3]);
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  sgemm_128x256x8<<<dim3(N / 256, M / 128), 256>>>(A, B, C, N, K);
}
