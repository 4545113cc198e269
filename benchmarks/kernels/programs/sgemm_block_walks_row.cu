// A first attempt: one block per row of C, whose threads loop over the columns with four partial sums.
#include <cuda_runtime.h>

__global__ void row_kernel(const float* A, const float* B, float* C, int N, int K) {
  int i = blockIdx.x;
  for (int j = threadIdx.x; j < N; j += blockDim.x) {
    float s0 = 0, s1 = 0, s2 = 0, s3 = 0;
    for (int k = 0; k < K; k += 4) {
      s0 += A[i * K + k] * B[k * N + j];
      s1 += A[i * K + k + 1] * B[(k + 1) * N + j];
      s2 += A[i * K + k + 2] * B[(k + 2) * N + j];
      s3 += A[i * K + k + 3] * B[(k + 3) * N + j];
    }
    C[i * N + j] = (s0 + s1) + (s2 + s3);
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  row_kernel<<<M, 512>>>(A, B, C, N, K);
  cudaDeviceSynchronize();
}
