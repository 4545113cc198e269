// A matrix-vector product per block: one column of B is shared, and each warp dots rows of A with it.
#include <cuda_runtime.h>

__global__ void columnTimesMatrix(const float* A, const float* B, float* C, int M, int N, int K) {
  extern __shared__ float column[];
  int col = blockIdx.x;
  for (int k = threadIdx.x; k < K; k += blockDim.x) column[k] = B[k * N + col];
  __syncthreads();

  int lane = threadIdx.x % 32;
  for (int row = threadIdx.x / 32; row < M; row += blockDim.x / 32) {
    float dot = 0.0f;
    for (int k = lane; k < K; k += 32) dot += A[row * K + k] * column[k];
    for (int offset = 16; offset > 0; offset /= 2) dot += __shfl_down_sync(0xffffffff, dot, offset);
    if (lane == 0) C[row * N + col] = dot;
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  columnTimesMatrix<<<N, 512, K * sizeof(float)>>>(A, B, C, M, N, K);
}
