// WIDTH results per thread, in an array whose loop bound is known only at run time, so it is in local memory.
// With CONSTANT it is not, and M must be a multiple of WIDTH.

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  const int first_row = blockIdx.y * WIDTH, column = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef CONSTANT
  constexpr int rows = WIDTH, unrolled = WIDTH;
#else
  const int rows = min(WIDTH, M - first_row), unrolled = 1;
#endif
  if (column >= N) return;
  float sums[WIDTH] = {};
  for (int k = 0; k < K; ++k) {
    const float b = B[k * N + column];
#pragma unroll unrolled
    for (int i = 0; i < rows; ++i) sums[i] += A[(first_row + i) * K + k] * b;
  }
  for (int i = 0; i < rows; ++i) C[(first_row + i) * N + column] = sums[i];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<dim3((N + 127) / 128, (M + WIDTH - 1) / WIDTH), 128>>>(A, B, C, M, N, K);
}
