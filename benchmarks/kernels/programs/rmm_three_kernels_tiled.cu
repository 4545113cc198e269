// Grid-stride kernels add the rows of A and the columns of B, then guarded 32x32 tiles multiply the sums.
#include <cuda_runtime.h>

#define TILE_WIDTH 32

__global__ void addRows(const unsigned* in, unsigned* out, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n / 2; i += gridDim.x * blockDim.x)
    out[i] = in[2 * (i / n) * n + i % n] + in[(2 * (i / n) + 1) * n + i % n];
}

__global__ void addColumns(const unsigned* in, unsigned* out, size_t n) {
  for (size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < n * n / 2; i += gridDim.x * blockDim.x)
    out[i] = in[2 * i] + in[2 * i + 1];
}

__global__ void tiledProduct(const unsigned* P, const unsigned* Q, unsigned* R, int side, int depth) {
  __shared__ unsigned Ps[TILE_WIDTH][TILE_WIDTH];
  __shared__ unsigned Qs[TILE_WIDTH][TILE_WIDTH];
  int tx = threadIdx.x, ty = threadIdx.y;
  int Row = blockIdx.y * TILE_WIDTH + ty, Col = blockIdx.x * TILE_WIDTH + tx;
  unsigned value = 0;
  for (int p = 0; p < depth; p += TILE_WIDTH) {
    Ps[ty][tx] = (Row < side && p + tx < depth) ? P[Row * depth + p + tx] : 0;
    Qs[ty][tx] = (Col < side && p + ty < depth) ? Q[(p + ty) * side + Col] : 0;
    __syncthreads();
    for (int k = 0; k < TILE_WIDTH; k++) value += Ps[ty][k] * Qs[k][tx];
    __syncthreads();
  }
  if (Row < side && Col < side) R[Row * side + Col] = value;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, bytes / 4);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  unsigned *rows, *columns;
  cudaMalloc(&rows, bytes / 2);
  cudaMalloc(&columns, bytes / 2);
  addRows<<<1024, 256>>>(dA, rows, N);
  addColumns<<<1024, 256>>>(dB, columns, N);
  int tiles = (N / 2 + TILE_WIDTH - 1) / TILE_WIDTH;
  tiledProduct<<<dim3(tiles, tiles), dim3(TILE_WIDTH, TILE_WIDTH)>>>(rows, columns, dC, N / 2, N);
  cudaDeviceSynchronize();
  cudaFree(rows);
  cudaFree(columns);
  cudaMemcpy(output, dC, bytes / 4, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
