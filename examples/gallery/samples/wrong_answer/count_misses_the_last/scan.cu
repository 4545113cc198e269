constexpr int BLOCK = 256;

// Scans each block's elements, and leaves the block's sum in `sums`.
__global__ void scan_blocks(const int* x, int* y, int* sums, int n) {
  __shared__ int tile[BLOCK];
  const int t = threadIdx.x, i = blockIdx.x * BLOCK + t;
  const int own = i < n ? x[i] : 0;
  int sum = own;
  for (int step = 1; step < BLOCK; step *= 2) {
    tile[t] = sum;
    __syncthreads();
    if (t >= step) sum += tile[t - step];
    __syncthreads();
  }
  if (i < n) y[i] = sum - own;
  if (t == BLOCK - 1) sums[blockIdx.x] = sum;
}

__global__ void add_offsets(int* y, const int* offsets, int n) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n) y[i] += offsets[blockIdx.x];
}

void exclusive_scan(const int* x, int* y, int n) {
  const int blocks = (n + BLOCK - 1) / BLOCK;
  int* sums;
  cudaMalloc(&sums, 2 * blocks * sizeof(int));
  scan_blocks<<<blocks, BLOCK>>>(x, y, sums, n);
  if (blocks > 1) {
    exclusive_scan(sums, sums + blocks, blocks);
    add_offsets<<<blocks, BLOCK>>>(y, sums + blocks, n);
  }
  cudaFree(sums);
}

__global__ void flag_positive(const int* x, int* flags, int n) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i <= n) flags[i] = i < n && x[i] > 0;
}

__global__ void scatter(const int* x, const int* places, int* kept, int n) {
  const int i = blockIdx.x * BLOCK + threadIdx.x;
  if (i < n && x[i] > 0) kept[places[i]] = x[i];
}

int compact(const int* x, int* kept, int n) {
  int* flags;
  cudaMalloc(&flags, 2 * (n + 1) * sizeof(int));
  int* const places = flags + n + 1;
  flag_positive<<<n / BLOCK + 1, BLOCK>>>(x, flags, n);
  exclusive_scan(flags, places, n + 1);
  scatter<<<n / BLOCK + 1, BLOCK>>>(x, places, kept, n);
  int count;
  cudaMemcpy(&count, places + n - 1, sizeof count, cudaMemcpyDeviceToHost);
  cudaFree(flags);
  return count;
}
