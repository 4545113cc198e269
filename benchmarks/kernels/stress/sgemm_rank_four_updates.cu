// One launch for every four of K adds outer products to the whole of C, one float4 per thread.
#include <cuda_runtime.h>

__global__ void update(const float* A, const float* B, float* C, int N, int K) {
  int col = (blockIdx.x * 64 + threadIdx.x) * 4, row = blockIdx.y * 4 + threadIdx.y;
  float4 c = *(float4*)&C[row * N + col];
  for (int k = 0; k < 4; k++) {
    float a = A[row * K + k];
    float4 b = *(const float4*)&B[k * N + col];
    c.x += a * b.x, c.y += a * b.y, c.z += a * b.z, c.w += a * b.w;
  }
  *(float4*)&C[row * N + col] = c;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaMemset(C, 0, sizeof(float) * M * N);
  for (int k = 0; k < K; k += 4) update<<<dim3(N / 256, M / 4), dim3(64, 4)>>>(A + k, B + k * N, C, N, K);
}
