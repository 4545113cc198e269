// The reduced product in blocks of BX x BY, in the ways that students write it. Sizes must fill whole blocks.
//   (nothing)   each thread adds the two rows and the two columns as it goes
//   FOUR        it keeps the four products apart
//   PAIRS       it loads each pair of columns at once
//   IN_PLACE    it sums in the output itself
//   ATOMIC      one thread for each element of the full product
//   TILE        through shared tiles that deep, which hold the sums
//   PRESUM      a first kernel adds the rows and the columns; with TURNED, it stores those of b as rows
//   SWAP        puts threadIdx.x on rows

__global__ void add_pairs(const int* a, const int* b, int* rows, int* columns, int n) {
  const int k = blockIdx.x * 64 + threadIdx.x, i = blockIdx.y;
  rows[i * n + k] = a[2 * i * n + k] + a[(2 * i + 1) * n + k];
#ifdef TURNED
  columns[i * n + k] = b[k * n + 2 * i] + b[k * n + 2 * i + 1];
#else
  columns[i * n + k] = b[2 * (i * n + k)] + b[2 * (i * n + k) + 1];
#endif
}

__global__ void multiply(const int* a, const int* b, int* c, int n) {
  int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
#ifdef SWAP
  const int row = x;
  x = y, y = row;
#endif
  int sum = 0;
#if defined(ATOMIC)
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * n + x];
  atomicAdd(&c[y / 2 * (n / 2) + x / 2], sum);
  return;
#elif defined(TILE)
  __shared__ int left[BY][TILE], right[TILE][BX];
  for (int start = 0; start < n; start += TILE) {
    for (int k = threadIdx.x; k < TILE; k += BX)
      left[threadIdx.y][k] = a[2 * y * n + start + k] + a[(2 * y + 1) * n + start + k];
    for (int k = threadIdx.y; k < TILE; k += BY)
      right[k][threadIdx.x] = b[(start + k) * n + 2 * x] + b[(start + k) * n + 2 * x + 1];
    __syncthreads();
    for (int k = 0; k < TILE; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();
  }
#elif defined(PRESUM) && defined(TURNED)
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[x * n + k];
#elif defined(PRESUM)
  for (int k = 0; k < n; ++k) sum += a[y * n + k] * b[k * (n / 2) + x];
#elif defined(FOUR)
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < n; ++k) sum += a[(2 * y + i / 2) * n + k] * b[k * n + 2 * x + i % 2];
  }
#else
  for (int k = 0; k < n; ++k) {
    const int left = a[2 * y * n + k] + a[(2 * y + 1) * n + k];
#ifdef PAIRS
    const int2 pair = *(const int2*)&b[k * n + 2 * x];
    const int right = pair.x + pair.y;
#else
    const int right = b[k * n + 2 * x] + b[k * n + 2 * x + 1];
#endif
    sum += left * right;
#ifdef IN_PLACE
    c[y * (n / 2) + x] = sum;
#endif
  }
#endif
  c[y * (n / 2) + x] = sum;
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const size_t count = size_t(N) * N;
  int *a, *b, *c, *rows, *columns, side = N / 2;
  cudaMalloc(&a, 4 * count), cudaMalloc(&b, 4 * count), cudaMalloc(&c, count);
  cudaMalloc(&rows, 2 * count), cudaMalloc(&columns, 2 * count);
  cudaMemcpy(a, matA, 4 * count, cudaMemcpyHostToDevice);
  cudaMemcpy(b, matB, 4 * count, cudaMemcpyHostToDevice);
#ifdef ATOMIC
  cudaMemset(c, 0, count);
  side = N;
#endif
  const dim3 grid(side / BX, side / BY), block(BX, BY);
#ifdef PRESUM
  add_pairs<<<dim3(N / 64, N / 2), 64>>>(a, b, rows, columns, N);
  multiply<<<grid, block>>>(rows, columns, c, N);
#else
  multiply<<<grid, block>>>(a, b, c, N);
#endif
  cudaMemcpy(output, c, count, cudaMemcpyDeviceToHost);
  for (int* each : {a, b, c, rows, columns}) cudaFree(each);
}
