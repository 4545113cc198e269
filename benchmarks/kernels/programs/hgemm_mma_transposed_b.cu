// B is transposed first, so that mma.sync operands can be read as pairs straight from global memory.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ void mma(float* d, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, "
      "{%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__global__ void flip(const half* B, half* T, int N, int K) {
  __shared__ half s[32][34];
  int x = threadIdx.x, y = threadIdx.y;
  s[y][x] = B[(blockIdx.y * 32 + y) * N + blockIdx.x * 32 + x];
  __syncthreads();
  T[(blockIdx.x * 32 + y) * K + blockIdx.y * 32 + x] = s[x][y];
}

__global__ void direct(const half* A, const half* T, float* C, int N, int K) {
  int g = threadIdx.x / 4, q = threadIdx.x % 4 * 2, row = blockIdx.y * 64 + threadIdx.y / 2 * 32,
      col = blockIdx.x * 64 + threadIdx.y % 2 * 32;
  float c[2][4][4] = {};
  for (int k = q; k < K; k += 16) {
    unsigned a[2][4], b[4][2];
    for (int i = 0; i < 2; i++)
      for (int r = 0; r < 4; r++)
        a[i][r] = *(const unsigned*)&A[(row + 16 * i + g + r % 2 * 8) * K + k + r / 2 * 8];
    for (int j = 0; j < 4; j++)
      for (int r = 0; r < 2; r++) b[j][r] = *(const unsigned*)&T[(col + 8 * j + g) * K + k + r * 8];
    for (int i = 0; i < 2; i++)
      for (int j = 0; j < 4; j++) mma(c[i][j], a[i], b[j]);
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 4; j++)
      for (int r = 0; r < 4; r++)
        C[(row + 16 * i + g + r / 2 * 8) * N + col + 8 * j + q + r % 2] = c[i][j][r];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  static half* T;
  static int capacity;
  if (capacity < N * K) {
    cudaFree(T);
    capacity = N * K;
    cudaMalloc(&T, capacity * sizeof(half));
  }
  flip<<<dim3(N / 32, K / 32), dim3(32, 32)>>>(B, T, N, K);
  direct<<<dim3(N / 64, M / 64), dim3(32, 4)>>>(A, T, C, N, K);
}
