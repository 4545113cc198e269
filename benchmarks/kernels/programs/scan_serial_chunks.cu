// Each thread sums a chunk, one thread scans the totals, and each chunk is then scanned.
#include <cuda_runtime.h>

__global__ void sum(const float* in, float* totals, int chunks) {
  int c = blockIdx.x * 64 + threadIdx.x;
  if (c >= chunks) return;
  float s = 0;
  for (int i = 0; i < 256; i++) s += in[c * 256 + i];
  totals[c] = s;
}

__global__ void offsets(float* totals, int chunks) {
  float s = 0;
  for (int c = 0; c < chunks; c++) {
    float v = totals[c];
    totals[c] = s;
    s += v;
  }
}

__global__ void finish(const float* in, float* out, const float* totals, int chunks) {
  int c = blockIdx.x * 64 + threadIdx.x;
  if (c >= chunks) return;
  float s = totals[c];
  for (int i = 0; i < 256; i++) {
    s += in[c * 256 + i];
    out[c * 256 + i] = s;
  }
}

void solve(const float* in, float* out, int n) {
  static float* totals;
  if (!totals) cudaMalloc(&totals, 65536 * sizeof(float));
  int chunks = n / 256, blocks = (chunks + 63) / 64;
  sum<<<blocks, 64>>>(in, totals, chunks);
  offsets<<<1, 1>>>(totals, chunks);
  finish<<<blocks, 64>>>(in, out, totals, chunks);
}
