// Each thread makes four neighbouring results from vector loads of B.
#include <cuda_runtime.h>

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  int r = blockIdx.y * 8 + threadIdx.y, c = (blockIdx.x * 32 + threadIdx.x) * 4;
  float4 s = make_float4(0, 0, 0, 0);
  for (int k = 0; k < K; k++) {
    float a = A[r * K + k];
    float4 b = *(const float4*)&B[k * N + c];
    s.x += a * b.x;
    s.y += a * b.y;
    s.z += a * b.z;
    s.w += a * b.w;
  }
  *(float4*)&C[r * N + c] = s;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3(N / 128, M / 8), dim3(32, 8)>>>(A, B, C, N, K);
}
