// The input is widened to doubles, scanned in place in double-buffered shared tiles, and narrowed again.
#include <cuda_runtime.h>

__global__ void widen(const float* in, double* wide) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  wide[i] = in[i];
}

__global__ void tiles(double* data, double* totals, int n) {
  __shared__ double buffer[2][512];
  int t = threadIdx.x, i = blockIdx.x * 512 + t, from = 0;
  buffer[0][t] = i < n ? data[i] : 0;
  for (int d = 1; d < 512; d *= 2, from ^= 1) {
    __syncthreads();
    buffer[from ^ 1][t] = buffer[from][t] + (t >= d ? buffer[from][t - d] : 0);
  }
  if (i < n) data[i] = buffer[from][t];
  if (t == 511) totals[blockIdx.x] = buffer[from][t];
}

__global__ void narrow(const double* wide, const double* middle, const double* top, float* out) {
  int i = blockIdx.x * blockDim.x + threadIdx.x, b = (int)blockIdx.x - 1;
  out[i] = (float)(wide[i] + (b >= 0 ? middle[b] : 0) + (b >= 512 ? top[b / 512 - 1] : 0));
}

void solve(const float* in, float* out, int n) {
  static double* wide;
  if (!wide) cudaMalloc(&wide, ((1 << 24) + 33000) * sizeof(double));
  int blocks = n / 512, groups = (blocks + 511) / 512;
  double *middle = wide + n, *top = middle + blocks;
  widen<<<blocks, 512>>>(in, wide);
  tiles<<<blocks, 512>>>(wide, middle, n);
  tiles<<<groups, 512>>>(middle, top, blocks);
  tiles<<<1, 512>>>(top, top + groups, groups);
  narrow<<<blocks, 512>>>(wide, middle, top, out);
}
