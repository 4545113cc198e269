// Four parts of k write their own planes of partial outputs, 2x8 per thread, and a last kernel adds them.
#include <cuda_runtime.h>

constexpr int PARTS = 4;

__global__ void partial_product(const unsigned* A, const unsigned* B, unsigned* planes, int N) {
  __shared__ unsigned sa[8][64], sb[8][64];
  const int t = threadIdx.x, H = N / 2, top = blockIdx.y * 64, left = blockIdx.x * 64;
  const int r = t / 8 * 2, c = t % 8 * 8, begin = blockIdx.z * (N / PARTS);
  unsigned acc[2][8] = {};
  for (int k0 = begin; k0 < begin + N / PARTS; k0 += 8) {
    for (int e = t; e < 512; e += 256) {
      const unsigned* a = A + 2 * (top + e / 8) * N + k0 + e % 8;
      const unsigned* b = B + (k0 + e / 64) * N + 2 * (left + e % 64);
      sa[e % 8][e / 8] = a[0] + a[N];
      sb[e / 64][e % 64] = b[0] + b[1];
    }
    __syncthreads();
    for (int k = 0; k < 8; k++)
      for (int j = 0; j < 8; j++) {
        acc[0][j] += sa[k][r] * sb[k][c + j];
        acc[1][j] += sa[k][r + 1] * sb[k][c + j];
      }
    __syncthreads();
  }
  for (int i = 0; i < 2; i++)
    for (int j = 0; j < 8; j++) planes[(blockIdx.z * H + top + r + i) * H + left + c + j] = acc[i][j];
}

__global__ void add_planes(const uint4* planes, uint4* C, int quads) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  uint4 sum = planes[i];
  for (int p = 1; p < PARTS; p++) {
    const uint4 v = planes[p * quads + i];
    sum = make_uint4(sum.x + v.x, sum.y + v.y, sum.z + v.z, sum.w + v.w);
  }
  C[i] = sum;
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
  unsigned* planes;
  cudaMalloc(&planes, sizeof(int) * PARTS * H * H);
  partial_product<<<dim3(H / 64, H / 64, PARTS), 256>>>(dA, dB, planes, N);
  add_planes<<<H * H / 4 / 256, 256>>>((const uint4*)planes, (uint4*)dC, H * H / 4);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(planes);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
