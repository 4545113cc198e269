// BLOCKS blocks of 256 threads walk over the results, straight from global memory. With DOWN, neighbouring
// warps take neighbouring rows; otherwise a whole row comes first.

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  for (int i = blockIdx.x * 256 + threadIdx.x; i < M * N; i += gridDim.x * 256) {
#ifdef DOWN
    const int row = i / 32 % M, column = i / 32 / M * 32 + i % 32;
#else
    const int row = i / N, column = i % N;
#endif
    float sum = 0;
    for (int k = 0; k < K; ++k) sum += A[row * K + k] * B[k * N + column];
    C[row * N + column] = sum;
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  multiply<<<BLOCKS, 256>>>(A, B, C, M, N, K);
}
