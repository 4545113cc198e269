// BLOCKS blocks walk over all SIDE x SIDE tiles of C, however many there are.

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float tile_a[SIDE][SIDE], tile_b[SIDE][SIDE];
  const int x = threadIdx.x, y = threadIdx.y;
  const int across = (N + SIDE - 1) / SIDE, down = (M + SIDE - 1) / SIDE;
  for (int tile = blockIdx.x; tile < across * down; tile += gridDim.x) {
    const int row = tile / across * SIDE + y, column = tile % across * SIDE + x;
    float sum = 0;
    for (int start = 0; start < K; start += SIDE) {
      tile_a[y][x] = row < M && start + x < K ? A[row * K + start + x] : 0;
      tile_b[y][x] = column < N && start + y < K ? B[(start + y) * N + column] : 0;
      __syncthreads();
      for (int k = 0; k < SIDE; ++k) sum += tile_a[y][k] * tile_b[k][x];
      __syncthreads();
    }
    if (row < M && column < N) C[row * N + column] = sum;
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<BLOCKS, dim3(SIDE, SIDE)>>>(A, B, C, M, N, K);
}
