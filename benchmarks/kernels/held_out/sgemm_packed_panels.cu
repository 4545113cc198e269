// Both inputs are packed into panels 64 wide, from which threads make 8x8 results without shared memory.
#include <cuda_runtime.h>

constexpr int PANEL = 64;

// packed[panel][k][i] = source[(panel * PANEL + i) * across + k * along]
__global__ void pack(const float* __restrict__ source, float* __restrict__ packed, int K, int across,
                     int along) {
  const int i = threadIdx.x, k = blockIdx.x * blockDim.y + threadIdx.y, panel = blockIdx.y;
  packed[(panel * K + k) * PANEL + i] = source[(panel * PANEL + i) * across + k * along];
}

__global__ void __launch_bounds__(64)
    micro_kernel(const float4* __restrict__ pa, const float4* __restrict__ pb, float* __restrict__ C, int N,
                 int K) {
  const int tx = threadIdx.x % 8, ty = threadIdx.x / 8;
  pa += blockIdx.y * K * (PANEL / 4) + ty;
  pb += blockIdx.x * K * (PANEL / 4) + tx;
  float c[8][8] = {};
#pragma unroll 4
  for (int k = 0; k < K; ++k, pa += PANEL / 4, pb += PANEL / 4) {
    const float4 a0 = pa[0], a1 = pa[8], b0 = pb[0], b1 = pb[8];
    const float a[8] = {a0.x, a0.y, a0.z, a0.w, a1.x, a1.y, a1.z, a1.w};
    const float b[8] = {b0.x, b0.y, b0.z, b0.w, b1.x, b1.y, b1.z, b1.w};
#pragma unroll
    for (int i = 0; i < 8; ++i)
#pragma unroll
      for (int j = 0; j < 8; ++j) c[i][j] += a[i] * b[j];
  }
#pragma unroll
  for (int i = 0; i < 8; ++i) {
    const int row = blockIdx.y * PANEL + i / 4 * 32 + ty * 4 + i % 4;
    float4* out = reinterpret_cast<float4*>(C + row * N + blockIdx.x * PANEL) + tx;
    out[0] = make_float4(c[i][0], c[i][1], c[i][2], c[i][3]);
    out[8] = make_float4(c[i][4], c[i][5], c[i][6], c[i][7]);
  }
}

void sgemm_fast(const float* A, const float* B, float* C, int M, int N, int K) {
  static float* workspace = nullptr;
  static size_t capacity = 0;
  const size_t bytes = sizeof(float) * (M + N) * K;
  if (bytes > capacity) {
    cudaFree(workspace);
    cudaMalloc(&workspace, capacity = bytes);
  }
  float *pa = workspace, *pb = workspace + M * K;
  pack<<<dim3(K / 8, M / PANEL), dim3(PANEL, 8)>>>(A, pa, K, K, 1);
  pack<<<dim3(K / 8, N / PANEL), dim3(PANEL, 8)>>>(B, pb, K, 1, N);
  micro_kernel<<<dim3(N / PANEL, M / PANEL), 64>>>((const float4*)pa, (const float4*)pb, C, N, K);
}
