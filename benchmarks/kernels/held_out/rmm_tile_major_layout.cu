// The sums are stored as contiguous 32x32 tiles, so that one uint4 per thread fills each shared tile.
#include <cuda_runtime.h>

__global__ void MakeTiles(const unsigned* A, const unsigned* B, unsigned* tilesA, unsigned* tilesB, int N) {
  const int x = threadIdx.x, y = threadIdx.y, k0 = blockIdx.x * 32, band = blockIdx.y * 32;
  const int to = (blockIdx.y * gridDim.x + blockIdx.x) * 1024 + y * 32 + x;
  const int a = 2 * (band + y) * N + k0 + x, b = (k0 + y) * N + 2 * (band + x);
  tilesA[to] = A[a] + A[a + N];
  tilesB[to] = B[b] + B[b + 1];
}

__global__ void MultiplyTiles(const uint4* tilesA, const uint4* tilesB, unsigned* C, int count, int H) {
  __shared__ uint4 a[256];
  __shared__ __align__(16) unsigned b[1024];
  const int t = threadIdx.x, col = t % 32, row = t / 32 * 4;
  unsigned sum[4] = {0, 0, 0, 0};
  for (int tile = 0; tile < count; ++tile) {
    a[t] = tilesA[(blockIdx.y * count + tile) * 256 + t];
    reinterpret_cast<uint4*>(b)[t] = tilesB[(blockIdx.x * count + tile) * 256 + t];
    __syncthreads();
#pragma unroll
    for (int q = 0; q < 8; ++q) {
      const unsigned* p = b + q * 128 + col;
#pragma unroll
      for (int i = 0; i < 4; ++i) {
        const uint4 v = a[(row + i) * 8 + q];
        sum[i] += v.x * p[0] + v.y * p[32] + v.z * p[64] + v.w * p[96];
      }
    }
    __syncthreads();
  }
  for (int i = 0; i < 4; ++i) C[(blockIdx.y * 32 + row + i) * H + blockIdx.x * 32 + col] = sum[i];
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
  unsigned *tilesA, *tilesB;
  cudaMalloc(&tilesA, bytes / 2);
  cudaMalloc(&tilesB, bytes / 2);
  MakeTiles<<<dim3(N / 32, H / 32), dim3(32, 32)>>>(dA, dB, tilesA, tilesB, N);
  MultiplyTiles<<<dim3(H / 32, H / 32), 256>>>((const uint4*)tilesA, (const uint4*)tilesB, dC, N / 32, H);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(tilesA);
  cudaFree(tilesB);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
