// Each thread computes a 4x4 patch from float4 loads, with no shared memory.
#include <cuda_runtime.h>

__global__ void patch(const float* A, const float* B, float* C, int M, int N, int K) {
  int row = (blockIdx.y * 16 + threadIdx.y) * 4, col = (blockIdx.x * 16 + threadIdx.x) * 4;
  float4 acc[4] = {};
  for (int k = 0; k < K; k += 4) {
    float4 b[4];
    for (int j = 0; j < 4; j++) b[j] = *(const float4*)&B[(k + j) * N + col];
    for (int i = 0; i < 4; i++) {
      float4 a = *(const float4*)&A[(row + i) * K + k];
      acc[i].x += a.x * b[0].x + a.y * b[1].x + a.z * b[2].x + a.w * b[3].x;
      acc[i].y += a.x * b[0].y + a.y * b[1].y + a.z * b[2].y + a.w * b[3].y;
      acc[i].z += a.x * b[0].z + a.y * b[1].z + a.z * b[2].z + a.w * b[3].z;
      acc[i].w += a.x * b[0].w + a.y * b[1].w + a.z * b[2].w + a.w * b[3].w;
    }
  }
  for (int i = 0; i < 4; i++) *(float4*)&C[(row + i) * N + col] = acc[i];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  patch<<<dim3(N / 64, M / 64), dim3(16, 16)>>>(A, B, C, M, N, K);
}
