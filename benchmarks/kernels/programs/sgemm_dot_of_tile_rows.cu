// B's tile is transposed, so each of a thread's 4x2 results is a float4 dot product of two shared rows.
#include <cuda_runtime.h>

#define TS 32
#define PAD 4

__global__ void sgemmDot(const float* __restrict__ A, const float* __restrict__ B, float* __restrict__ C,
                         int M, int N, int K) {
  __shared__ __align__(16) float tileA[TS][TS + PAD];
  __shared__ __align__(16) float tileBt[TS][TS + PAD];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  int tx = threadIdx.x % 16, ty = threadIdx.x / 16;
  int rowBase = blockIdx.y * TS, colBase = blockIdx.x * TS;
  float out[4][2] = {{0}};
  for (int phase = 0; phase < (K + TS - 1) / TS; phase++) {
    for (int r = warp; r < TS; r += 4) {
      int ka = phase * TS + lane, kb = phase * TS + r;
      tileA[r][lane] = rowBase + r < M && ka < K ? A[(rowBase + r) * K + ka] : 0;
      tileBt[lane][r] = kb < K && colBase + lane < N ? B[kb * N + colBase + lane] : 0;
    }
    __syncthreads();
    for (int k = 0; k < TS; k += 4)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 2; j++) {
          float4 a = *(float4*)&tileA[ty * 4 + i][k];
          float4 b = *(float4*)&tileBt[tx + 16 * j][k];
          out[i][j] += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
        }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 2; j++) {
      int r = rowBase + ty * 4 + i, c = colBase + tx + 16 * j;
      if (r < M && c < N) C[r * N + c] = out[i][j];
    }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  sgemmDot<<<dim3((N + TS - 1) / TS, (M + TS - 1) / TS), 128>>>(A, B, C, M, N, K);
}
