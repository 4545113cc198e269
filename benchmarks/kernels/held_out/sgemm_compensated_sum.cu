// Each tile's partial dot product is added to the total with Kahan's compensation, for two rows per thread.
#include <cuda_runtime.h>

#define TS 32

struct Kahan {
  float sum = 0.0f, lost = 0.0f;
  __device__ void add(float x) {
    float y = x - lost;
    float t = sum + y;
    lost = (t - sum) - y;
    sum = t;
  }
};

__global__ void matmulKahan(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float tileA[TS][TS];
  __shared__ float tileB[TS][TS];
  int tx = threadIdx.x, ty = threadIdx.y;
  int row = blockIdx.y * TS + ty, col = blockIdx.x * TS + tx;
  Kahan upper, lower;
  for (int t = 0; t < K / TS; t++) {
    for (int h = 0; h < TS; h += 16) {
      tileA[ty + h][tx] = A[(row + h) * K + t * TS + tx];
      tileB[ty + h][tx] = B[(t * TS + ty + h) * N + col];
    }
    __syncthreads();
    float p = 0.0f, q = 0.0f;
    for (int k = 0; k < TS; k++) {
      p += tileA[ty][k] * tileB[k][tx];
      q += tileA[ty + 16][k] * tileB[k][tx];
    }
    upper.add(p);
    lower.add(q);
    __syncthreads();
  }
  C[row * N + col] = upper.sum;
  C[(row + 16) * N + col] = lower.sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  matmulKahan<<<dim3(N / TS, M / TS), dim3(TS, 16)>>>(A, B, C, N, K);
}
