// A templated, fully unrolled shared tree ends in one warp. The block sums are added on the host.
#include <cuda_runtime.h>

#include <vector>

template <unsigned blockSize>
__global__ void reduce(const float* g_in, float* g_out, unsigned n) {
  __shared__ float sdata[blockSize];
  unsigned tid = threadIdx.x;
  float sum = 0;
  for (unsigned i = blockIdx.x * blockSize * 2 + tid; i < n; i += blockSize * 2 * gridDim.x) {
    sum += g_in[i];
    if (i + blockSize < n) sum += g_in[i + blockSize];
  }
  sdata[tid] = sum;
  __syncthreads();
#pragma unroll
  for (unsigned s = blockSize / 2; s > 32; s >>= 1) {
    if (tid < s) sdata[tid] += sdata[tid + s];
    __syncthreads();
  }
  if (tid < 32) {
    sum = sdata[tid] + sdata[tid + 32];
    for (int offset = 16; offset > 0; offset >>= 1) sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (tid == 0) g_out[blockIdx.x] = sum;
  }
}

void solve(const float* in, float* out, int n) {
  const int blocks = 256;
  static float* partial;
  if (!partial) cudaMalloc(&partial, blocks * sizeof(float));
  reduce<512><<<blocks, 512>>>(in, partial, n);
  std::vector<float> host(blocks);
  cudaMemcpy(host.data(), partial, blocks * sizeof(float), cudaMemcpyDeviceToHost);
  float total = 0;
  for (float x : host) total += x;
  cudaMemcpy(out, &total, sizeof(float), cudaMemcpyHostToDevice);
}
