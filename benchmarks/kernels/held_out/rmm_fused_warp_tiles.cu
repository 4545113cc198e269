// Vector loads are summed into 128x128 tiles. Each of four warps owns 64x64 outputs, 16x8 in every lane.
#include <cuda_runtime.h>

constexpr int BK = 16;

__device__ __forceinline__ uint4 load4(const unsigned* p) { return *reinterpret_cast<const uint4*>(p); }

__global__ void __launch_bounds__(128)
    warp_tiled(const unsigned* __restrict__ A, const unsigned* __restrict__ B, unsigned* __restrict__ C,
               int N) {
  __shared__ __align__(16) unsigned As[BK][132];
  __shared__ __align__(16) unsigned Bs[BK][128];
  const int tid = threadIdx.x, warp = tid / 32, lane = tid % 32;
  const int row = warp / 2 * 64 + lane / 8 * 4, col = warp % 2 * 64 + lane % 8 * 4;
  A += blockIdx.y * 256 * N;
  B += blockIdx.x * 256;
  unsigned acc[16][8] = {};
  for (int k0 = 0; k0 < N; k0 += BK, A += BK, B += BK * N) {
#pragma unroll
    for (int i = 0; i < 4; i++) {
      const int r = i * 32 + tid / 4, k = tid % 4 * 4;
      const uint4 p = load4(A + 2 * r * N + k), q = load4(A + (2 * r + 1) * N + k);
      As[k][r] = p.x + q.x;
      As[k + 1][r] = p.y + q.y;
      As[k + 2][r] = p.z + q.z;
      As[k + 3][r] = p.w + q.w;
    }
#pragma unroll
    for (int i = 0; i < 8; i++) {
      const int k = i * 2 + tid / 64;
      const uint4 p = load4(B + k * N + tid % 64 * 4);
      *reinterpret_cast<uint2*>(&Bs[k][tid % 64 * 2]) = make_uint2(p.x + p.y, p.z + p.w);
    }
    __syncthreads();
#pragma unroll 4
    for (int k = 0; k < BK; k++) {
      const uint4 u = load4(&Bs[k][col]), v = load4(&Bs[k][col + 32]);
      const unsigned b[8] = {u.x, u.y, u.z, u.w, v.x, v.y, v.z, v.w};
#pragma unroll
      for (int part = 0; part < 4; part++) {
        const uint4 a = load4(&As[k][row + part * 16]);
#pragma unroll
        for (int j = 0; j < 8; j++) {
          acc[part * 4][j] += a.x * b[j];
          acc[part * 4 + 1][j] += a.y * b[j];
          acc[part * 4 + 2][j] += a.z * b[j];
          acc[part * 4 + 3][j] += a.w * b[j];
        }
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 16; i++) {
    uint4* out = reinterpret_cast<uint4*>(C + (blockIdx.y * 128 + row + i / 4 * 16 + i % 4) * (N / 2) +
                                          blockIdx.x * 128 + col);
    out[0] = make_uint4(acc[i][0], acc[i][1], acc[i][2], acc[i][3]);
    out[8] = make_uint4(acc[i][4], acc[i][5], acc[i][6], acc[i][7]);
  }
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
  warp_tiled<<<dim3(H / 128, H / 128), 128>>>(dA, dB, dC, N);
  cudaMemcpy(output, dC, sizeof(int) * H * H, cudaMemcpyDeviceToHost);
  cudaFree(dA);
  cudaFree(dB);
  cudaFree(dC);
}
