// Matrices are structs with sub-matrix views, and the padded 32x32 tiles are indexed with x as the row.
#include <cuda_runtime.h>

#define TILE 32

struct Matrix {
  float* data;
  int stride;
  __device__ float& at(int r, int c) const { return data[r * stride + c]; }
  __device__ Matrix tile(int r, int c) const { return {&at(r * TILE, c * TILE), stride}; }
};

__global__ void MatMul(Matrix A, Matrix B, Matrix C, int tiles) {
  __shared__ float As[TILE][TILE + 1];
  __shared__ float Bs[TILE][TILE + 1];
  int row = threadIdx.x;
  int col = threadIdx.y;
  float result = 0;
  for (int t = 0; t < tiles; ++t) {
    As[row][col] = A.tile(blockIdx.x, t).at(row, col);
    Bs[row][col] = B.tile(t, blockIdx.y).at(row, col);
    __syncthreads();
    for (int e = 0; e < TILE; ++e) result += As[row][e] * Bs[e][col];
    __syncthreads();
  }
  C.tile(blockIdx.x, blockIdx.y).at(row, col) = result;
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  Matrix a{const_cast<float*>(A), K}, b{const_cast<float*>(B), N}, c{C, N};
  MatMul<<<dim3(M / TILE, N / TILE), dim3(TILE, TILE)>>>(a, b, c, K / TILE);
}
