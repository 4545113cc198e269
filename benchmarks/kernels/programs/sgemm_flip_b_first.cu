// Transposes B, then takes dot products of rows with vector loads.
#include <cuda_runtime.h>

__global__ void flip(const float* B, float* T, int N, int K) {
  int c = blockIdx.x * 16 + threadIdx.x, k = blockIdx.y * 16 + threadIdx.y;
  T[c * K + k] = B[k * N + c];
}

__global__ void multiply(const float* A, const float* B, float* C, int N, int K) {
  int r = blockIdx.y * 8 + threadIdx.y, c = blockIdx.x * 8 + threadIdx.x;
  float s = 0;
  for (int k = 0; k < K; k += 4) {
    float4 a = *(const float4*)&A[r * K + k], b = *(const float4*)&B[c * K + k];
    s += a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
  C[r * N + c] = s;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  static float* T;
  static size_t held;
  size_t bytes = sizeof(float) * N * K;
  if (bytes > held) {
    cudaFree(T);
    cudaMalloc(&T, bytes);
    held = bytes;
  }
  flip<<<dim3(N / 16, K / 16), dim3(16, 16)>>>(B, T, N, K);
  multiply<<<dim3(N / 8, M / 8), dim3(8, 8)>>>(A, T, C, N, K);
}
