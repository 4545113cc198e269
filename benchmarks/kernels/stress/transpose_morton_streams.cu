// Four streams each take a quarter of the columns, and threads of 1024-wide blocks lie in Morton order.
#include <cuda_runtime.h>

constexpr int W = 4096;

__device__ int evenBits(int v) {
  v &= 0x555;
  v = (v | v >> 1) & 0x333;
  v = (v | v >> 2) & 0xf0f;
  return (v | v >> 4) & 0xff;
}

__global__ void turn(const float* in, float* out, int h, int left) {
  int x = left + blockIdx.x * 32 + evenBits(threadIdx.x), y = blockIdx.y * 32 + evenBits(threadIdx.x >> 1);
  __stcs(&out[x * h + y], __ldg(&in[y * W + x]));
}

void solve(const float* in, float* out, int n) {
  static cudaStream_t streams[4];
  if (!streams[0])
    for (auto& s : streams) cudaStreamCreate(&s);
  for (int q = 0; q < 4; ++q) turn<<<dim3(32, n / W / 32), 1024, 0, streams[q]>>>(in, out, n / W, q * 1024);
  for (auto s : streams) cudaStreamSynchronize(s);
}
