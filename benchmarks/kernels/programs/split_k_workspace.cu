// PARTS layers of blocks each multiply a part of K, 4 x 1 results per thread. A second kernel adds the
// layers.

__global__ void multiply(const float* A, const float* B, float* layers, int M, int N, int K) {
  __shared__ float tile_a[32][32], tile_b[32][32];
  const int x = threadIdx.x, top = blockIdx.y * 32, column = blockIdx.x * 32 + x;
  float sums[4] = {};
  for (int start = blockIdx.z * 32; start < K; start += PARTS * 32) {
    for (int y = threadIdx.y; y < 32; y += 8) {
      tile_a[y][x] = top + y < M && start + x < K ? A[(top + y) * K + start + x] : 0;
      tile_b[y][x] = start + y < K && column < N ? B[(start + y) * N + column] : 0;
    }
    __syncthreads();
    for (int k = 0; k < 32; ++k)
      for (int i = 0; i < 4; ++i) sums[i] += tile_a[threadIdx.y + 8 * i][k] * tile_b[k][x];
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) {
    const int row = top + threadIdx.y + 8 * i;
    if (row < M && column < N) layers[(blockIdx.z * M + row) * N + column] = sums[i];
  }
}

__global__ void add_layers(const float* layers, float* C, int count) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i >= count) return;
  float sum = 0;
  for (int part = 0; part < PARTS; ++part) sum += layers[part * count + i];
  C[i] = sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  static float* layers = nullptr;
  static int capacity = 0;
  if (capacity < M * N) {
    cudaFree(layers);
    cudaMalloc(&layers, sizeof(float) * PARTS * (capacity = M * N));
  }
  multiply<<<dim3((N + 31) / 32, (M + 31) / 32, PARTS), dim3(32, 8)>>>(A, B, layers, M, N, K);
  add_layers<<<(M * N + 255) / 256, 256>>>(layers, C, M * N);
}
