// Each thread copies a 16x16 patch, sized at run time, into a local array and writes it out turned.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void turn(const float* in, float* out, int h, int side) {
  float patch[256];
  int x0 = (blockIdx.x * blockDim.x + threadIdx.x) * side, y0 = blockIdx.y * side;
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x) patch[x * side + y] = in[(y0 + y) * W + x0 + x];
  for (int x = 0; x < side; ++x)
    for (int y = 0; y < side; y += 2)
      *(float2*)&out[(x0 + x) * h + y0 + y] = make_float2(patch[x * side + y], patch[x * side + y + 1]);
}

void solve(const float* in, float* out, int n) {
  turn<<<dim3(W / 16 / 64, n / W / 16), 64>>>(in, out, n / W, 16);
}
