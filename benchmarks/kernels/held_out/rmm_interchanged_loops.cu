// The loops run in i, k, j order: a block adds scaled rows of B to one output row in shared memory.
#include <cuda_runtime.h>

__global__ void rowByRow(const unsigned* A, const unsigned* B, unsigned* C, int N) {
  extern __shared__ unsigned result[];
  int i = blockIdx.x, width = N / 2;
  // Each thread keeps to its own columns, so no barrier is needed.
  for (int j = threadIdx.x; j < width; j += blockDim.x) result[j] = 0;
  for (int k = 0; k < N; k++) {
    unsigned scale = A[2 * i * N + k] + A[(2 * i + 1) * N + k];
    const unsigned* rowB = B + k * N;
    for (int j = threadIdx.x; j < width; j += blockDim.x)
      result[j] += scale * (rowB[2 * j] + rowB[2 * j + 1]);
  }
  for (int j = threadIdx.x; j < width; j += blockDim.x) C[i * width + j] = result[j];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  const size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, sizeof(int) * H * H);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  rowByRow<<<H, 256, H * sizeof(unsigned)>>>(dA, dB, dC, N);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
