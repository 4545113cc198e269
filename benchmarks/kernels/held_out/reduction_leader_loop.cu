// A first attempt: a block copies its values to shared memory, and its first thread adds them in a loop.
#include <cuda_runtime.h>

#define BLOCK_SIZE 256

__global__ void blockSum(const float* input, float* total, int n) {
  __shared__ float values[BLOCK_SIZE];
  int index = blockIdx.x * blockDim.x + threadIdx.x;
  values[threadIdx.x] = index < n ? input[index] : 0.0f;
  __syncthreads();
  if (threadIdx.x == 0) {
    float sum = 0.0f;
    for (int i = 0; i < BLOCK_SIZE; i++) sum += values[i];
    atomicAdd(total, sum);
  }
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  blockSum<<<(n + BLOCK_SIZE - 1) / BLOCK_SIZE, BLOCK_SIZE>>>(in, out, n);
  cudaDeviceSynchronize();
}
