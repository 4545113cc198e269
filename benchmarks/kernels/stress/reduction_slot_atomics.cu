// Every value is added atomically to one of 1000 global doubles, which the host then sums.
#include <cuda_runtime.h>

__device__ double slots[1000];
__global__ void scatter(const float* in, int n, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&slots[i % count], (double)in[i]);
}

void solve(const float* in, float* out, int n) {
  double host[1000] = {}, total = 0;
  cudaMemcpyToSymbol(slots, host, sizeof host);
  scatter<<<(n + 255) / 256, 256>>>(in, n, 1000);
  cudaMemcpyFromSymbol(host, slots, sizeof host);
  for (double v : host) total += v;
  float result = (float)total;
  cudaMemcpy(out, &result, sizeof result, cudaMemcpyHostToDevice);
}
