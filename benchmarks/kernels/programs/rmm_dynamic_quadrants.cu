// Summed tiles sized at launch in dynamic shared memory, with one output in each quadrant for every thread.
#include <cuda_runtime.h>

__global__ void quadrants(const unsigned* A, const unsigned* B, unsigned* C, int N, int tile) {
  extern __shared__ unsigned shared[];
  unsigned* tileA = shared;
  unsigned* tileB = shared + tile * tile;
  int h = tile / 2, H = N / 2, x = threadIdx.x, y = threadIdx.y;
  int r0 = blockIdx.y * tile, c0 = blockIdx.x * tile;
  unsigned nw = 0, ne = 0, sw = 0, se = 0;
  for (int k0 = 0; k0 < N; k0 += tile) {
    for (int i = y; i < tile; i += h) {
      for (int j = x; j < tile; j += h) {
        tileA[i * tile + j] = A[2 * (r0 + i) * N + k0 + j] + A[(2 * (r0 + i) + 1) * N + k0 + j];
        tileB[i * tile + j] = B[(k0 + i) * N + 2 * (c0 + j)] + B[(k0 + i) * N + 2 * (c0 + j) + 1];
      }
    }
    __syncthreads();
    for (int k = 0; k < tile; k++) {
      nw += tileA[y * tile + k] * tileB[k * tile + x];
      ne += tileA[y * tile + k] * tileB[k * tile + x + h];
      sw += tileA[(y + h) * tile + k] * tileB[k * tile + x];
      se += tileA[(y + h) * tile + k] * tileB[k * tile + x + h];
    }
    __syncthreads();
  }
  C[(r0 + y) * H + c0 + x] = nw;
  C[(r0 + y) * H + c0 + x + h] = ne;
  C[(r0 + y + h) * H + c0 + x] = sw;
  C[(r0 + y + h) * H + c0 + x + h] = se;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  int tile = N / 2 < 32 ? N / 2 : 32;
  dim3 grid(N / 2 / tile, N / 2 / tile), block(tile / 2, tile / 2);
  quadrants<<<grid, block, 2 * tile * tile * sizeof(unsigned)>>>(dA, dB, dC, N, tile);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
