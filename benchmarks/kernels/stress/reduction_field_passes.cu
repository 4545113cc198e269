// The input is seen as records of eight floats, and one launch sums each field.
#include <cuda_runtime.h>

__global__ void field(const float* in, float* out, int records, int which) {
  __shared__ float part[512];
  float s = 0;
  for (int r = blockIdx.x * blockDim.x + threadIdx.x; r < records; r += gridDim.x * blockDim.x)
    s += in[r * 8 + which];
  part[threadIdx.x] = s;
  for (int d = 1; d < 512; d *= 2) {
    __syncthreads();
    int at = 2 * d * threadIdx.x;
    if (at < 512) part[at] += part[at + d];
  }
  if (threadIdx.x == 0) atomicAdd(out, part[0]);
}

void solve(const float* in, float* out, int n) {
  cudaMemset(out, 0, sizeof(float));
  for (int f = 0; f < 8; ++f) field<<<400, 512>>>(in, out, n / 8, f);
}
