// The sum of n values. Each thread takes ITEMS, and its block adds them by a TREE in shared memory (DIVERGENT
// spreads the active threads out), by SHUFFLEs, or not at all. What is left is added atomically.

__global__ void reduce(const float* in, float* out, int n) {
  float sum = 0;
  for (int i = blockIdx.x * 256 + threadIdx.x; i < n; i += gridDim.x * 256) sum += in[i];
#if defined(TREE) || defined(DIVERGENT)
  __shared__ float parts[256];
  parts[threadIdx.x] = sum;
  for (unsigned step = 1; step < blockDim.x; step *= 2) {
    __syncthreads();
#ifdef DIVERGENT
    if (threadIdx.x % (2 * step) == 0) parts[threadIdx.x] += parts[threadIdx.x + step];
#else
    if (threadIdx.x < 128 / step) parts[threadIdx.x] += parts[threadIdx.x + 128 / step];
#endif
  }
  if (threadIdx.x == 0) atomicAdd(out, parts[0]);
#elif defined(SHUFFLE)
  for (int distance = 16; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
  if (threadIdx.x % 32 == 0) atomicAdd(out, sum);
#else
  atomicAdd(out, sum);
#endif
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  reduce<<<(n + 256 * ITEMS - 1) / (256 * ITEMS), 256>>>(in, out, n);
}
