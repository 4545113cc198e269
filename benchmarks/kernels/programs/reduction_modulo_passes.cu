// A first attempt: an interleaved tree chosen by a modulo test, launched until one value is left.
#include <cuda_runtime.h>

__global__ void tree(const float* in, float* out, int n) {
  __shared__ float s[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  s[t] = i < n ? in[i] : 0;
  __syncthreads();
  for (int d = 1; d < blockDim.x; d *= 2) {
    if (t % (2 * d) == 0) s[t] += s[t + d];
    __syncthreads();
  }
  if (t == 0) out[blockIdx.x] = s[0];
}

void solve(const float* in, float* out, int n) {
  static float* scratch;
  if (!scratch) cudaMalloc(&scratch, 2 * 65536 * sizeof(float));
  while (n > 256) {
    int blocks = (n + 255) / 256;
    float* next = in == scratch ? scratch + 65536 : scratch;
    tree<<<blocks, 256>>>(in, next, n);
    in = next;
    n = blocks;
  }
  tree<<<1, 256>>>(in, out, n);
}
