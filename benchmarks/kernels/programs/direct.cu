// One thread per result in blocks of BX x BY, straight from global memory.
// SWAP puts threadIdx.x on rows. IN_PLACE sums in C itself. CHUNK adds that many products at a time
// atomically. ROLLED keeps the loop from being unrolled, and DIVIDE finds each index of A by a division.

#ifndef SUM
#define SUM float
#endif

__global__ void multiply(const float* A, const float* B, float* C, int M, int N, int K) {
  const int x = blockIdx.x * BX + threadIdx.x, y = blockIdx.y * BY + threadIdx.y;
#ifdef SWAP
  const int row = x, column = y;
#else
  const int row = y, column = x;
#endif
  if (row >= M || column >= N) return;
#if defined(IN_PLACE)
  C[row * N + column] = 0;
  for (int k = 0; k < K; ++k) C[row * N + column] += A[row * K + k] * B[k * N + column];
#elif defined(CHUNK)
  float sum = 0;
  for (int k = blockIdx.z * CHUNK; k < min(K, (blockIdx.z + 1) * CHUNK); ++k)
    sum += A[row * K + k] * B[k * N + column];
  atomicAdd(&C[row * N + column], sum);
#else
  SUM sum = 0;
#ifdef ROLLED
#pragma unroll 1
#endif
  for (int k = 0; k < K; ++k) {
#ifdef DIVIDE
    sum += A[row * K + (row * K + k) % K] * B[k * N + column];
#else
    sum += SUM(A[row * K + k]) * B[k * N + column];
#endif
  }
  C[row * N + column] = sum;
#endif
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  const int side = max(M, N);
  dim3 grid((side + BX - 1) / BX, (side + BY - 1) / BY);
#ifdef CHUNK
  grid.z = (K + CHUNK - 1) / CHUNK;
  cudaMemset(C, 0, sizeof(float) * M * N);
#endif
  multiply<<<grid, dim3(BX, BY)>>>(A, B, C, M, N, K);
}
