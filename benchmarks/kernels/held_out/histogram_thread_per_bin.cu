// Each thread owns one bin and counts its matches among the bin numbers that the block puts in shared memory.
#include <cuda_runtime.h>

#define CHUNK 1024
#define CHUNKS_PER_BLOCK 4

__global__ void countMatches(const float* data, unsigned* histogram, int n) {
  __shared__ int bins[CHUNK];
  int mine = threadIdx.x;
  unsigned count = 0;
  for (int c = 0; c < CHUNKS_PER_BLOCK; c++) {
    int start = (blockIdx.x * CHUNKS_PER_BLOCK + c) * CHUNK;
    for (int i = threadIdx.x; i < CHUNK; i += blockDim.x) {
      int bin = -1;
      if (start + i < n) bin = (int)((data[start + i] + 1.0f) * (BINS / 2));
      bins[i] = bin < BINS ? bin : BINS - 1;
    }
    __syncthreads();
    for (int i = 0; i < CHUNK; i++)
      if (bins[i] == mine) count++;
    __syncthreads();
  }
  atomicAdd(&histogram[mine], count);
}

void solve(const float* in, unsigned* out, int n) {
  int perBlock = CHUNK * CHUNKS_PER_BLOCK;
  cudaMemset(out, 0, BINS * sizeof(unsigned));
  countMatches<<<(n + perBlock - 1) / perBlock, BINS>>>(in, out, n);
}
