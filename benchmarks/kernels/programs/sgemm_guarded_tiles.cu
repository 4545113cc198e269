// Textbook shared tiles with bounds checks, sized at launch in dynamic shared memory.
#include <cuda_runtime.h>

__global__ void tiled(const float* A, const float* B, float* C, int M, int N, int K, int T) {
  extern __shared__ float tiles[];
  float *sa = tiles, *sb = tiles + T * T;
  int tx = threadIdx.x, ty = threadIdx.y, row = blockIdx.y * T + ty, col = blockIdx.x * T + tx;
  float sum = 0;
  for (int k0 = 0; k0 < K; k0 += T) {
    sa[ty * T + tx] = row < M && k0 + tx < K ? A[row * K + k0 + tx] : 0;
    sb[ty * T + tx] = col < N && k0 + ty < K ? B[(k0 + ty) * N + col] : 0;
    __syncthreads();
    for (int k = 0; k < T; k++) sum += sa[ty * T + k] * sb[k * T + tx];
    __syncthreads();
  }
  if (row < M && col < N) C[row * N + col] = sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  int T = 16;
  tiled<<<dim3(N / T, M / T), dim3(T, T), 2 * T * T * sizeof(float)>>>(A, B, C, M, N, K, T);
}
