// Each thread adds up all earlier values of its shared tile in a loop, on three recursive levels.
#include <cuda_runtime.h>

__global__ void tiles(const float* in, float* out, float* totals, int n) {
  __shared__ float tile[256];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  tile[threadIdx.x] = i < n ? in[i] : 0;
  __syncthreads();
  float s = 0;
  for (int k = 0; k <= threadIdx.x; ++k) s += tile[k];
  if (i < n) out[i] = s;
  if (threadIdx.x == 255) totals[blockIdx.x] = s;
}

__global__ void lift(float* out, const float* totals, int n) {
  int i = blockIdx.x * blockDim.x + threadIdx.x + 256;
  if (i < n) atomicAdd(&out[i], totals[blockIdx.x]);
}

static void level(const float* in, float* out, float* work, int n) {
  int blocks = (n + 255) / 256;
  tiles<<<blocks, 256>>>(in, out, work, n);
  if (blocks == 1) return;
  level(work, work, work + blocks, blocks);
  lift<<<blocks - 1, 256>>>(out, work, n);
}

void solve(const float* in, float* out, int n) {
  static float* work;
  if (!work) cudaMalloc(&work, 70000 * sizeof(float));
  level(in, out, work, n);
}
