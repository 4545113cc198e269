// A is transposed first, then three stages of asynchronous copies feed 8x8 results per thread.
#include <cuda_pipeline.h>
#include <cuda_runtime.h>

constexpr int STAGES = 3, BK = 8;

__global__ void transpose(const float* __restrict__ A, float* __restrict__ At, int M, int K) {
  __shared__ float t[32][33];
  for (int y = threadIdx.y; y < 32; y += 8)
    t[y][threadIdx.x] = A[(blockIdx.y * 32 + y) * K + blockIdx.x * 32 + threadIdx.x];
  __syncthreads();
  for (int y = threadIdx.y; y < 32; y += 8)
    At[(blockIdx.x * 32 + y) * M + blockIdx.y * 32 + threadIdx.x] = t[threadIdx.x][y];
}

__global__ void __launch_bounds__(256, 2) product(const float* __restrict__ At, const float* __restrict__ B,
                                                  float* __restrict__ C, int M, int N, int K) {
  __shared__ float4 sa[STAGES][BK][32], sb[STAGES][BK][32];
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32, tx = threadIdx.x % 16, ty = threadIdx.x / 16;
  const int steps = K / BK;
  auto fetch = [&](int s) {
    if (s < steps) {
      __pipeline_memcpy_async(&sa[s % STAGES][warp][lane],
                              At + (s * BK + warp) * M + blockIdx.y * 128 + lane * 4, 16);
      __pipeline_memcpy_async(&sb[s % STAGES][warp][lane],
                              B + (s * BK + warp) * N + blockIdx.x * 128 + lane * 4, 16);
    }
    __pipeline_commit();
  };
  float acc[8][8] = {};
  fetch(0);
  fetch(1);
  for (int s = 0; s < steps; s++) {
    __pipeline_wait_prior(1);
    __syncthreads();
    fetch(s + 2);
#pragma unroll
    for (int k = 0; k < BK; k++) {
      const float4 p = sa[s % STAGES][k][ty], q = sa[s % STAGES][k][ty + 16];
      const float4 u = sb[s % STAGES][k][tx], v = sb[s % STAGES][k][tx + 16];
      const float a[8] = {p.x, p.y, p.z, p.w, q.x, q.y, q.z, q.w},
                  b[8] = {u.x, u.y, u.z, u.w, v.x, v.y, v.z, v.w};
#pragma unroll
      for (int i = 0; i < 8; i++)
#pragma unroll
        for (int j = 0; j < 8; j++) acc[i][j] += a[i] * b[j];
    }
  }
#pragma unroll
  for (int i = 0; i < 8; i++) {
    float4* out = (float4*)(C + (blockIdx.y * 128 + i / 4 * 64 + ty * 4 + i % 4) * N + blockIdx.x * 128);
    out[tx] = make_float4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
    out[tx + 16] = make_float4(acc[i][4], acc[i][5], acc[i][6], acc[i][7]);
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  static float* At;
  if (!At) cudaMalloc(&At, sizeof(float) * M * K);
  transpose<<<dim3(K / 32, M / 32), dim3(32, 8)>>>(A, At, M, K);
  product<<<dim3(N / 128, M / 128), 256>>>(At, B, C, M, N, K);
}
