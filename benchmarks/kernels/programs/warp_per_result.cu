// Transposes B, then gives each result to a group of LANES lanes, which add their parts with shuffles.

__global__ void transpose(const float* B, float* turned, int N, int K) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < N * K) turned[i % N * K + i / N] = B[i];
}

__global__ void multiply(const float* A, const float* turned, float* C, int N, int K) {
  const int row = blockIdx.y, column = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  if (column < N)
    for (int k = threadIdx.x; k < K; k += LANES) sum += A[row * K + k] * turned[column * K + k];
  for (int distance = LANES / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(~0u, sum, distance);
  if (column < N && threadIdx.x == 0) C[row * N + column] = sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  static float* turned = nullptr;
  static int capacity = 0;
  if (capacity < N * K) {
    cudaFree(turned);
    cudaMalloc(&turned, sizeof(float) * (capacity = N * K));
  }
  constexpr int kGroups = 256 / LANES;
  transpose<<<(N * K + 255) / 256, 256>>>(B, turned, N, K);
  multiply<<<dim3((N + kGroups - 1) / kGroups, M), dim3(LANES, kGroups)>>>(A, turned, C, N, K);
}
