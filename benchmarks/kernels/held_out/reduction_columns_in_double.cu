// The input is seen as a matrix: threads sum its columns in double, and one block adds the column sums.
#include <cuda_runtime.h>

#define COLUMNS 32768

__device__ double columnSums[COLUMNS];

__global__ void sumColumns(const float* in, int n) {
  int column = blockIdx.x * blockDim.x + threadIdx.x;
  double sum = 0.0;
  for (int i = column; i < n; i += COLUMNS) sum += in[i];
  columnSums[column] = sum;
}

__global__ void finish(float* out) {
  __shared__ double cache[512];
  double sum = 0.0;
  for (int i = threadIdx.x; i < COLUMNS; i += blockDim.x) sum += columnSums[i];
  cache[threadIdx.x] = sum;
  __syncthreads();
  for (int i = blockDim.x / 2; i != 0; i /= 2) {
    if (threadIdx.x < i) cache[threadIdx.x] += cache[threadIdx.x + i];
    __syncthreads();
  }
  if (threadIdx.x == 0) *out = (float)cache[0];
}

void solve(const float* in, float* out, int n) {
  sumColumns<<<COLUMNS / 128, 128>>>(in, n);
  finish<<<1, 512>>>(out);
}
