// A flawed solution, for `make demo`. On a GPU it usually gives the right numbers all the same.

constexpr int kTile = 16;

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  __shared__ float tileA[kTile][kTile];
  __shared__ float tileB[kTile][kTile];
  const int tx = threadIdx.x, ty = threadIdx.y;
  const int row = blockIdx.y * kTile + ty, col = blockIdx.x * kTile + tx;

  float sum = 0;
  for (int t = 0; t < K; t += kTile) {
    tileA[ty][tx] = row < M && t + tx < K ? A[row * K + t + tx] : 0;
    tileB[ty][tx] = col < N && t + ty < K ? B[(t + ty) * N + col] : 0;
    __syncthreads();
    for (int k = 0; k < kTile; ++k) sum += tileA[ty][k] * tileB[k][tx];
  }
  if (row < M && col < N) C[row * N + col] = sum;
}

void sgemm_tiled(const float* A, const float* B, float* C, int M, int N, int K) {
  const dim3 grid((N + kTile - 1) / kTile, (M + kTile - 1) / kTile);
  multiply<<<grid, dim3(kTile, kTile)>>>(A, B, C, M, N, K);
}
