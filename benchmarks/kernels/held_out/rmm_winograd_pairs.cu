// Winograd's inner product halves the multiplications, with a correction computed for each row and column.
#include <cuda_runtime.h>

// P and Q are H x H matrices of pairs, which hold the sums for an even k and for the next one.
__global__ void prepare_rows(const uint2* A, uint2* P, unsigned* row_terms, int H) {
  const int i = blockIdx.x;
  unsigned term = 0;
  for (int k = threadIdx.x; k < H; k += blockDim.x) {
    const uint2 u = A[2 * i * H + k], v = A[(2 * i + 1) * H + k];
    P[i * H + k] = make_uint2(u.x + v.x, u.y + v.y);
    term += (u.x + v.x) * (u.y + v.y);
  }
  for (int d = 16; d > 0; d /= 2) term += __shfl_down_sync(0xffffffff, term, d);
  if (threadIdx.x % 32 == 0) atomicAdd(&row_terms[i], term);
}

__global__ void prepare_columns(const uint2* B, uint2* Q, unsigned* column_terms, int H) {
  const int j = blockIdx.x * blockDim.x + threadIdx.x;
  unsigned term = 0;
  for (int step = 0; step < 32; step++) {
    const int k = blockIdx.y * 32 + step;
    const uint2 u = B[2 * k * H + j], v = B[(2 * k + 1) * H + j];
    Q[k * H + j] = make_uint2(u.x + u.y, v.x + v.y);
    term += (u.x + u.y) * (v.x + v.y);
  }
  atomicAdd(&column_terms[j], term);
}

__global__ void winograd(const uint2* P, const uint2* Q, const unsigned* row_terms,
                         const unsigned* column_terms, unsigned* C, int H) {
  __shared__ uint2 ps[64][16], qs[16][64];
  const int x = threadIdx.x, y = threadIdx.y, row = blockIdx.y * 64 + y, col = blockIdx.x * 64 + x;
  unsigned acc[4][4] = {};
  for (int k0 = 0; k0 < H; k0 += 16) {
    for (int i = 0; i < 64; i += 16) {
      ps[y + i][x] = P[(row + i) * H + k0 + x];
      qs[y][x + i] = Q[(k0 + y) * H + col + i];
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < 16; k++)
      for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) {
          const uint2 p = ps[y + 16 * i][k], q = qs[k][x + 16 * j];
          acc[i][j] += (p.x + q.y) * (p.y + q.x);
        }
    __syncthreads();
  }
  for (int i = 0; i < 4; i++)
    for (int j = 0; j < 4; j++)
      C[(row + 16 * i) * H + col + 16 * j] = acc[i][j] - row_terms[row + 16 * i] - column_terms[col + 16 * j];
}

void gpuThread(int N, int* matA, int* matB, int* output) {
  const int H = N / 2;
  const size_t bytes = sizeof(int) * N * N;
  unsigned *dA, *dB, *dC;
  cudaMalloc(&dA, bytes);
  cudaMalloc(&dB, bytes);
  cudaMalloc(&dC, sizeof(int) * H * H);
  cudaMemcpy(dA, matA, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(dB, matB, bytes, cudaMemcpyHostToDevice);
  unsigned *P, *Q, *terms;
  cudaMalloc(&P, bytes / 2);
  cudaMalloc(&Q, bytes / 2);
  cudaMalloc(&terms, sizeof(int) * N);
  cudaMemset(terms, 0, sizeof(int) * N);
  prepare_rows<<<H, 128>>>((const uint2*)dA, (uint2*)P, terms, H);
  prepare_columns<<<dim3(H / 128, H / 32), 128>>>((const uint2*)dB, (uint2*)Q, terms + H, H);
  winograd<<<dim3(H / 64, H / 64), dim3(16, 16)>>>((const uint2*)P, (const uint2*)Q, terms, terms + H, dC, H);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(P);
  cudaFree(Q);
  cudaFree(terms);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
