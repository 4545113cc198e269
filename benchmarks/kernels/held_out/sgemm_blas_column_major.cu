// A column-major kernel with alpha and beta gets swapped operands, and each thread keeps one float4 of C.
#include <cuda_runtime.h>

#define A(i, j) a[(i) + (j)*lda]
#define B(i, j) b[(i) + (j)*ldb]
#define C(i, j) c[(i) + (j)*ldc]

__global__ __launch_bounds__(256) void sgemm_nn(int k, float alpha, const float* a, int lda, const float* b,
                                                int ldb, float beta, float* c, int ldc) {
  __shared__ float4 sa[32][8];
  __shared__ float sb[32][32];
  int quad = threadIdx.x & 7, row = quad << 2, col = threadIdx.x >> 3;
  a = &A(blockIdx.x << 5, 0);
  b = &B(0, blockIdx.y << 5);
  c = &C(blockIdx.x << 5, blockIdx.y << 5);
  float4 res = {0.f, 0.f, 0.f, 0.f};
  for (int done = 0; done < k; done += 32) {
    sa[col][quad] = *(const float4*)&A(row, col);
    float4 bv = *(const float4*)&B(row, col);
    sb[row][col] = bv.x;
    sb[row + 1][col] = bv.y;
    sb[row + 2][col] = bv.z;
    sb[row + 3][col] = bv.w;
    a += lda << 5;
    b += 32;
    __syncthreads();
#pragma unroll
    for (int p = 0; p < 32; p++) {
      float4 av = sa[p][quad];
      float s = sb[p][col];
      res.x += av.x * s;
      res.y += av.y * s;
      res.z += av.z * s;
      res.w += av.w * s;
    }
    __syncthreads();
  }
  float4 old = {0.f, 0.f, 0.f, 0.f};
  if (beta != 0.f) old = *(float4*)&C(row, col);
  *(float4*)&C(row, col) = make_float4(alpha * res.x + beta * old.x, alpha * res.y + beta * old.y,
                                       alpha * res.z + beta * old.z, alpha * res.w + beta * old.w);
}

void sgemm_fast(const float* left, const float* right, float* result, int M, int N, int K) {
  sgemm_nn<<<dim3(N / 32, M / 32), 256>>>(K, 1.f, right, N, left, K, 0.f, result, N);
}
