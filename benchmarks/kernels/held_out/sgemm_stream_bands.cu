// Four streams each take a band of rows, in blocks of 64 threads with 4x4 results per thread.
#include <cuda_runtime.h>

const int STREAMS = 4;

__global__ void bandKernel(const float* A, const float* B, float* C, int N, int K) {
  __shared__ float sA[32][8];
  __shared__ float sB[8][32];
  int tx = threadIdx.x, ty = threadIdx.y;
  A += blockIdx.y * 32 * K;
  B += blockIdx.x * 32;
  C += blockIdx.y * 32 * N + blockIdx.x * 32;
  float sum[4][4] = {{0}};
  for (int k0 = 0; k0 < K; k0 += 8) {
    for (int i = 0; i < 4; i++) {
      sA[ty + 8 * i][tx] = A[(ty + 8 * i) * K + k0 + tx];
      sB[ty][tx + 8 * i] = B[(k0 + ty) * N + tx + 8 * i];
    }
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) sum[i][j] += sA[ty + 8 * i][k] * sB[k][tx + 8 * j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) C[(ty + 8 * i) * N + tx + 8 * j] = sum[i][j];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  cudaStream_t streams[STREAMS];
  int rows = M / STREAMS;
  for (int s = 0; s < STREAMS; s++) cudaStreamCreate(&streams[s]);
  for (int s = 0; s < STREAMS; s++)
    bandKernel<<<dim3(N / 32, rows / 32), dim3(8, 8), 0, streams[s]>>>(A + s * rows * K, B, C + s * rows * N,
                                                                       N, K);
  for (int s = 0; s < STREAMS; s++) {
    cudaStreamSynchronize(streams[s]);
    cudaStreamDestroy(streams[s]);
  }
}
