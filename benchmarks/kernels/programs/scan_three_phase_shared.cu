// Threads scan shared runs of 16, their ends are scanned by doubling, and blocks add up earlier totals.
#include <cuda_runtime.h>

const int THREADS = 256;
const int RUN = 16;
const int SPAN = THREADS * RUN;

__device__ void doubling(float* ends) {
  for (int stride = 1; stride < THREADS; stride *= 2) {
    __syncthreads();
    float other = threadIdx.x >= stride ? ends[threadIdx.x - stride] : 0.0f;
    __syncthreads();
    ends[threadIdx.x] += other;
  }
  __syncthreads();
}

__global__ void localScan(const float* X, float* Y, float* S) {
  __shared__ float XY[SPAN];
  __shared__ float ends[THREADS];
  int t = threadIdx.x;
  for (int i = t; i < SPAN; i += THREADS) XY[i] = X[blockIdx.x * SPAN + i];
  __syncthreads();
  for (int j = 1; j < RUN; j++) XY[t * RUN + j] += XY[t * RUN + j - 1];
  ends[t] = XY[t * RUN + RUN - 1];
  doubling(ends);
  for (int i = t; i < SPAN; i += THREADS)
    Y[blockIdx.x * SPAN + i] = XY[i] + (i >= RUN ? ends[i / RUN - 1] : 0.0f);
  if (t == 0) S[blockIdx.x] = ends[THREADS - 1];
}

__global__ void addEarlier(float* Y, const float* S) {
  __shared__ float ends[THREADS];
  float sum = 0.0f;
  for (int b = threadIdx.x; b < blockIdx.x; b += THREADS) sum += S[b];
  ends[threadIdx.x] = sum;
  doubling(ends);
  for (int i = threadIdx.x; i < SPAN; i += THREADS) Y[blockIdx.x * SPAN + i] += ends[THREADS - 1];
}

void solve(const float* in, float* out, int n) {
  static float* S;
  if (!S) cudaMalloc(&S, 4096 * sizeof(float));
  localScan<<<n / SPAN, THREADS>>>(in, out, S);
  addEarlier<<<n / SPAN, THREADS>>>(out, S);
}
