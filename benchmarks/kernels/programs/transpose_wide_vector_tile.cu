// A padded tile of 32 rows by 128 columns, with float4 loads and stores on both sides.
#include <cuda_runtime.h>

constexpr size_t WIDTH = 4096;

__global__ void transpose_vec(const float* __restrict__ src, float* __restrict__ dst, size_t height) {
  __shared__ float tile[32][129];
  const size_t y0 = blockIdx.y * 32, x0 = blockIdx.x * 128;
#pragma unroll
  for (int pass = 0; pass < 4; ++pass) {
    const int y = pass * 8 + threadIdx.x / 32, x = threadIdx.x % 32 * 4;
    const float4 v = *reinterpret_cast<const float4*>(src + (y0 + y) * WIDTH + x0 + x);
    tile[y][x] = v.x;
    tile[y][x + 1] = v.y;
    tile[y][x + 2] = v.z;
    tile[y][x + 3] = v.w;
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < 4; ++pass) {
    const int x = pass * 32 + threadIdx.x / 8, y = threadIdx.x % 8 * 4;
    *reinterpret_cast<float4*>(dst + (x0 + x) * height + y0 + y) =
        make_float4(tile[y][x], tile[y + 1][x], tile[y + 2][x], tile[y + 3][x]);
  }
}

void solve(const float* in, float* out, int n) {
  const size_t height = n / WIDTH;
  transpose_vec<<<dim3(WIDTH / 128, height / 32), 256>>>(in, out, height);
}
