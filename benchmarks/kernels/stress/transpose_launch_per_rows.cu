// One launch for each four rows reads them coalesced and stores one float4 in every output row.
#include <cuda_runtime.h>

constexpr int W = 4096;

__global__ void band(const float* in, float* out, int h) {
  int x = blockIdx.x * blockDim.x + threadIdx.x;
  *(float4*)(out + x * h) = make_float4(in[x], in[W + x], in[2 * W + x], in[3 * W + x]);
}

void solve(const float* in, float* out, int n) {
  for (int y = 0; y < n / W; y += 4) band<<<W / 128, 128>>>(in + y * W, out + y, n / W);
}
