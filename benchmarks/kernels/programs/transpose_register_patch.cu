// Each thread transposes a 4x4 patch in registers, with float4 loads and stores.
#include <cuda_runtime.h>

__global__ void patches(const float* in, float* out, int rows) {
  int x = (blockIdx.x * blockDim.x + threadIdx.x) * 4;
  int y = (blockIdx.y * blockDim.y + threadIdx.y) * 4;
  float4 v[4];
  for (int i = 0; i < 4; i++) v[i] = *(const float4*)&in[(y + i) * 4096 + x];
  *(float4*)&out[x * rows + y] = make_float4(v[0].x, v[1].x, v[2].x, v[3].x);
  *(float4*)&out[(x + 1) * rows + y] = make_float4(v[0].y, v[1].y, v[2].y, v[3].y);
  *(float4*)&out[(x + 2) * rows + y] = make_float4(v[0].z, v[1].z, v[2].z, v[3].z);
  *(float4*)&out[(x + 3) * rows + y] = make_float4(v[0].w, v[1].w, v[2].w, v[3].w);
}

void solve(const float* in, float* out, int n) {
  int rows = n / 4096;
  dim3 block(16, 8);
  dim3 grid(4096 / 64, rows / 32);
  patches<<<grid, block>>>(in, out, rows);
}
