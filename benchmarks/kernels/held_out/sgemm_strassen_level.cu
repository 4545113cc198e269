// One level of Strassen: seven tiled products of sums of quadrants, then one kernel that combines them.
#include <cuda_runtime.h>

// The matrix first + sign * second, where second may be absent.
struct Operand {
  const float *first, *second;
  float sign;
  __device__ float operator[](int i) const { return second ? first[i] + sign * second[i] : first[i]; }
};

__global__ void product(Operand X, Operand Y, float* P, int lda, int ldb, int n, int depth) {
  __shared__ float xs[64][17], ys[16][64];
  const int tid = threadIdx.y * 16 + threadIdx.x;
  const int r0 = blockIdx.y * 64, c0 = blockIdx.x * 64;
  float acc[4][4] = {};
  for (int k0 = 0; k0 < depth; k0 += 16) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int e = i * 256 + tid;
      xs[e / 16][e % 16] = X[(r0 + e / 16) * lda + k0 + e % 16];
      ys[e / 64][e % 64] = Y[(k0 + e / 64) * ldb + c0 + e % 64];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) acc[i][j] += xs[threadIdx.y * 4 + i][k] * ys[k][threadIdx.x * 4 + j];
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++) P[(r0 + threadIdx.y * 4 + i) * n + c0 + threadIdx.x * 4 + j] = acc[i][j];
}

__global__ void combine(const float* P, float* C, int m, int n) {
  const int c = blockIdx.x * blockDim.x + threadIdx.x, r = blockIdx.y;
  float p[7];
  for (int i = 0; i < 7; i++) p[i] = P[(i * m + r) * n + c];
  C[r * 2 * n + c] = p[0] + p[3] - p[4] + p[6];
  C[r * 2 * n + n + c] = p[2] + p[4];
  C[(r + m) * 2 * n + c] = p[1] + p[3];
  C[(r + m) * 2 * n + n + c] = p[0] - p[1] + p[2] + p[5];
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  const int m = M / 2, n = N / 2, k = K / 2;
  static float* P = nullptr;
  static int capacity = 0;
  if (capacity < m * n) {
    cudaFree(P);
    capacity = m * n;
    cudaMalloc(&P, 7 * sizeof(float) * capacity);
  }
  const float *A11 = A, *A12 = A + k, *A21 = A + m * K, *A22 = A21 + k;
  const float *B11 = B, *B12 = B + n, *B21 = B + k * N, *B22 = B21 + n;
  const Operand left[7] = {{A11, A22, 1}, {A21, A22, 1},  {A11, nullptr, 0}, {A22, nullptr, 0},
                           {A11, A12, 1}, {A21, A11, -1}, {A12, A22, -1}};
  const Operand right[7] = {{B11, B22, 1},     {B11, nullptr, 0}, {B12, B22, -1}, {B21, B11, -1},
                            {B22, nullptr, 0}, {B11, B12, 1},     {B21, B22, 1}};
  for (int i = 0; i < 7; i++)
    product<<<dim3(n / 64, m / 64), dim3(16, 16)>>>(left[i], right[i], P + i * m * n, K, N, n, k);
  combine<<<dim3(n / 128, m), 128>>>(P, C, m, n);
}
