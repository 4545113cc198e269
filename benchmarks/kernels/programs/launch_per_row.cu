// One launch for every ROWS rows of C.

__global__ void multiply(const float* a_rows, const float* B, float* c_rows, int N, int K) {
  const int row = blockIdx.y, column = blockIdx.x * blockDim.x + threadIdx.x;
  if (column >= N) return;
  float sum = 0;
  for (int k = 0; k < K; ++k) sum += a_rows[row * K + k] * B[k * N + column];
  c_rows[row * N + column] = sum;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  for (int row = 0; row < M; row += ROWS)
    multiply<<<dim3((N + 127) / 128, min(ROWS, M - row)), 128>>>(A + row * K, B, C + row * N, N, K);
}
