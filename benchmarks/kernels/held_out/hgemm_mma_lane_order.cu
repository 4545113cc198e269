// B is repacked in the order of the lanes' registers and read as uint4, while A goes through ldmatrix.
#include <cuda_fp16.h>
#include <cuda_runtime.h>

__device__ __forceinline__ void mma16816(float* d, const unsigned* a, const unsigned* b) {
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 "
      "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]));
}

__device__ __forceinline__ void ldmatrix(unsigned* r, const void* p) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"((unsigned)__cvta_generic_to_shared(p))
               : "memory");
}

// One warp packs one 16x16 tile: each lane gets its two registers for each of two 16x8 operands.
__global__ void repack(const unsigned short* __restrict__ B, uint4* __restrict__ packed, int N) {
  const int lane = threadIdx.x, nt = blockIdx.x * blockDim.y + threadIdx.y, kt = blockIdx.y;
  const unsigned short* p = B + (kt * 16 + lane % 4 * 2) * N + nt * 16 + lane / 4;
  auto pair = [&](int k, int n) { return p[k * N + n] | unsigned(p[(k + 1) * N + n]) << 16; };
  packed[(kt * (N / 16) + nt) * 32 + lane] = make_uint4(pair(0, 0), pair(8, 0), pair(0, 8), pair(8, 8));
}

__global__ void __launch_bounds__(256) multiply(const half* __restrict__ A, const uint4* __restrict__ packed,
                                                float* __restrict__ C, int N, int K) {
  __shared__ uint4 As[64][9];
  const int tid = threadIdx.x, lane = tid % 32, m0 = blockIdx.y * 64, n0 = blockIdx.x * 256 + tid / 32 * 32;
  packed += n0 / 16 * 32 + lane;
  float acc[4][4][4] = {};
  for (int k0 = 0; k0 < K; k0 += 64) {
#pragma unroll
    for (int r = 0; r < 64; r += 32)
      As[r + tid / 8][tid % 8] = ((const uint4*)(A + (m0 + r + tid / 8) * K + k0))[tid % 8];
    __syncthreads();
#pragma unroll
    for (int s = 0; s < 4; s++, packed += N / 16 * 32) {
      const uint4 u = packed[0], v = packed[32];
      const unsigned b[8] = {u.x, u.y, u.z, u.w, v.x, v.y, v.z, v.w};
#pragma unroll
      for (int i = 0; i < 4; i++) {
        unsigned a[4];
        ldmatrix(a, &As[i * 16 + lane % 16][s * 2 + lane / 16]);
#pragma unroll
        for (int j = 0; j < 4; j++) mma16816(acc[i][j], a, b + 2 * j);
      }
    }
    __syncthreads();
  }
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 4; j++)
#pragma unroll
      for (int e = 0; e < 4; e++)
        C[(m0 + i * 16 + e / 2 * 8 + lane / 4) * N + n0 + j * 8 + lane % 4 * 2 + e % 2] = acc[i][j][e];
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  static uint4* packed = nullptr;
  static size_t capacity = 0;
  const size_t bytes = sizeof(half) * K * N;
  if (bytes > capacity) {
    cudaFree(packed);
    cudaMalloc(&packed, capacity = bytes);
  }
  repack<<<dim3(N / 64, K / 16), dim3(32, 4)>>>((const unsigned short*)B, packed, N);
  multiply<<<dim3(N / 256, M / 64), 256>>>(A, packed, C, N, K);
}
