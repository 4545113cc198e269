// Blocks snake over 128x256 tiles with four cp.async stages, and ldmatrix runs one step ahead of mma.sync.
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

__device__ __forceinline__ void ldmatrix_trans(unsigned* r, const void* p) {
  asm volatile("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16 {%0,%1,%2,%3}, [%4];"
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])
               : "r"((unsigned)__cvta_generic_to_shared(p))
               : "memory");
}

__device__ __forceinline__ void cp_async(void* dst, const void* src) {
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"((unsigned)__cvta_generic_to_shared(dst)),
               "l"(src)
               : "memory");
}

constexpr int STAGES = 4, LDA = 40, LDB = 264, STAGE_SIZE = 128 * LDA + 32 * LDB;

__global__ void __launch_bounds__(256)
    pipelined(const half* __restrict__ A, const half* __restrict__ B, float* __restrict__ C, int N, int K) {
  extern __shared__ __align__(16) half smem[];
  const int tid = threadIdx.x, lane = tid % 32, warp = tid / 32, wm = warp / 4 * 64, wn = warp % 4 * 64;
  const int m0 = blockIdx.y * 128, n0 = (blockIdx.y % 2 ? gridDim.x - 1 - blockIdx.x : blockIdx.x) * 256;
  const int tiles = K / 32;
  unsigned a[2][4][4], b[2][4][4];
  float acc[4][8][4] = {};

  auto request = [&](int tile) {
    if (tile < tiles) {
      half *As = smem + tile % STAGES * STAGE_SIZE, *Bs = As + 128 * LDA;
#pragma unroll
      for (int i = 0; i < 2; i++)
        cp_async(As + (i * 64 + tid / 4) * LDA + tid % 4 * 8,
                 A + (m0 + i * 64 + tid / 4) * K + tile * 32 + tid % 4 * 8);
#pragma unroll
      for (int i = 0; i < 4; i++)
        cp_async(Bs + (i * 8 + warp) * LDB + lane * 8, B + (tile * 32 + i * 8 + warp) * N + n0 + lane * 8);
    }
    asm volatile("cp.async.commit_group;" ::: "memory");
  };
  auto wait = [] {
    asm volatile("cp.async.wait_group %0;" ::"n"(STAGES - 2) : "memory");
    __syncthreads();
  };
  auto load = [&](int tile, int step) {
    const half *As = smem + tile % STAGES * STAGE_SIZE, *Bs = As + 128 * LDA;
#pragma unroll
    for (int i = 0; i < 4; i++) {
      ldmatrix(a[step][i], As + (wm + i * 16 + lane % 16) * LDA + step * 16 + lane / 16 * 8);
      ldmatrix_trans(b[step][i], Bs + (step * 16 + lane % 16) * LDB + wn + i * 16 + lane / 16 * 8);
    }
  };
  auto multiply = [&](int step) {
#pragma unroll
    for (int i = 0; i < 4; i++)
#pragma unroll
      for (int j = 0; j < 8; j++) mma16816(acc[i][j], a[step][i], &b[step][j / 2][j % 2 * 2]);
  };

#pragma unroll
  for (int tile = 0; tile < STAGES - 1; tile++) request(tile);
  wait();
  load(0, 0);
  for (int tile = 0; tile < tiles; tile++) {
    load(tile, 1);
    request(tile + STAGES - 1);
    multiply(0);
    wait();
    if (tile + 1 < tiles) load(tile + 1, 0);
    multiply(1);
  }

  C += (m0 + wm + lane / 4) * N + n0 + wn + lane % 4 * 2;
#pragma unroll
  for (int i = 0; i < 4; i++)
#pragma unroll
    for (int j = 0; j < 8; j++) {
      *(float2*)(C + i * 16 * N + j * 8) = make_float2(acc[i][j][0], acc[i][j][1]);
      *(float2*)(C + (i * 16 + 8) * N + j * 8) = make_float2(acc[i][j][2], acc[i][j][3]);
    }
}

void hgemm(const half* A, const half* B, float* C, int M, int N, int K) {
  const int bytes = STAGES * STAGE_SIZE * sizeof(half);
  cudaFuncSetAttribute(pipelined, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
  pipelined<<<dim3(N / 256, M / 128), 256, bytes>>>(A, B, C, N, K);
}
