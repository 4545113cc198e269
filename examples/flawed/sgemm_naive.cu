// A flawed solution, for `make demo`. It is right whenever M and N are multiples of 16.

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  const int row = blockIdx.y * blockDim.y + threadIdx.y;
  const int col = blockIdx.x * blockDim.x + threadIdx.x;
  if (row >= M || col >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + col];
  C[row * N + col] = sum;
}

void sgemm_naive(const float* A, const float* B, float* C, int M, int N, int K) {
  const dim3 grid(max(N / 16, 1), max(M / 16, 1));
  multiply<<<grid, dim3(16, 16)>>>(A, B, C, M, N, K);
}
