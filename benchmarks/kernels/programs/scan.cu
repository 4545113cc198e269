// Running sums of n values: blocks of THREADS scan their own part, and the parts' totals are scanned in turn.

__global__ void scan_parts(const float* in, float* out, float* totals, int n) {
  __shared__ float values[THREADS];
  const int i = blockIdx.x * THREADS + threadIdx.x;
  float sum = i < n ? in[i] : 0;
  for (int distance = 1; distance < THREADS; distance *= 2) {
    values[threadIdx.x] = sum;
    __syncthreads();
    if (threadIdx.x >= distance) sum += values[threadIdx.x - distance];
    __syncthreads();
  }
  if (i < n) out[i] = sum;
  if (threadIdx.x == THREADS - 1) totals[blockIdx.x] = sum;
}

__global__ void add_totals(float* out, const float* totals, int n) {
  const int i = (blockIdx.x + 1) * THREADS + threadIdx.x;
  if (i < n) out[i] += totals[blockIdx.x];
}

static void scan(const float* in, float* out, float* totals, int n) {
  const int blocks = (n + THREADS - 1) / THREADS;
  scan_parts<<<blocks, THREADS>>>(in, out, totals, n);
  if (blocks == 1) return;
  scan(totals, totals, totals + blocks, blocks);
  add_totals<<<blocks - 1, THREADS>>>(out, totals, n);
}

void solve(const float* in, float* out, int n) {
  static float* totals = nullptr;
  if (!totals) cudaMalloc(&totals, 4 << 20);
  scan(in, out, totals, n);
}
