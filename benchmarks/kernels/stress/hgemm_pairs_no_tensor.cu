// A first attempt without tensor cores or shared memory: 4x2 results per thread from half2 loads.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__global__ void product(const half* A, const half* B, float* C, int N, int K) {
  int col = (blockIdx.x * 32 + threadIdx.x) * 2, row = (blockIdx.y * 8 + threadIdx.y) * 4;
  float2 c[4] = {};
  for (int k = 0; k < K; k += 2) {
    float2 b0 = __half22float2(*(const half2*)&B[k * N + col]);
    float2 b1 = __half22float2(*(const half2*)&B[(k + 1) * N + col]);
    for (int i = 0; i < 4; i++) {
      float2 a = __half22float2(*(const half2*)&A[(row + i) * K + k]);
      c[i].x += a.x * b0.x + a.y * b1.x;
      c[i].y += a.x * b0.y + a.y * b1.y;
    }
  }
  for (int i = 0; i < 4; i++) *(float2*)&C[(row + i) * N + col] = c[i];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  product<<<dim3(N / 64, M / 32), dim3(32, 8)>>>(A, B, C, N, K);
}
