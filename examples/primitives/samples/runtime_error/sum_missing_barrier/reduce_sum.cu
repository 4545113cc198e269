// The last steps of the fold count on a warp running in lockstep.

__global__ void fold(const float* x, float* total, int n) {
  __shared__ float partial[64];
  const int t = threadIdx.x, i = blockIdx.x * 64 + t;
  partial[t] = i < n ? x[i] : 0;
  __syncthreads();
  for (int half = 32; half > 0; half /= 2) {
    if (t < half) partial[t] += partial[t + half];
  }
  if (t == 0) atomicAdd(total, partial[0]);
}

void reduce_sum(const float* x, float* total, int n) {
  cudaMemset(total, 0, sizeof(float));
  fold<<<(n + 63) / 64, 64>>>(x, total, n);
}
