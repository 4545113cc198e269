// Each thread sums a strided slice, each block folds its threads' sums, and the blocks meet in one atomic.

constexpr int kThreads = 256;

__global__ void sum_slices(const float* x, float* total, int n) {
  __shared__ float partial[kThreads];
  float sum = 0;
  for (int i = blockIdx.x * kThreads + threadIdx.x; i < n; i += gridDim.x * kThreads) sum += x[i];
  partial[threadIdx.x] = sum;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half) partial[threadIdx.x] += partial[threadIdx.x + half];
  }
  if (threadIdx.x == 0) atomicAdd(total, partial[0]);
}

void reduce_sum(const float* x, float* total, int n) {
  cudaMemset(total, 0, sizeof(float));
  sum_slices<<<(n + 16 * kThreads - 1) / (16 * kThreads), kThreads>>>(x, total, n);
}
