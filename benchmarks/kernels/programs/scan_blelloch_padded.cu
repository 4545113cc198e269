// Blelloch's two sweeps over 512 values in padded shared memory, with the block totals scanned in turn.
#include <cuda_runtime.h>

#define SECTION 512
#define AT(i) ((i) + ((i) >> 5))

__global__ void prescan(const float* in, float* out, float* totals, int n) {
  __shared__ float temp[AT(SECTION)];
  int t = threadIdx.x, u = t + SECTION / 2, base = blockIdx.x * SECTION;
  float first = base + t < n ? in[base + t] : 0;
  float second = base + u < n ? in[base + u] : 0;
  temp[AT(t)] = first;
  temp[AT(u)] = second;
  int offset = 1;
  for (int d = SECTION / 2; d > 0; d >>= 1, offset <<= 1) {
    __syncthreads();
    if (t < d) temp[AT(offset * (2 * t + 2) - 1)] += temp[AT(offset * (2 * t + 1) - 1)];
  }
  if (t == 0) {
    totals[blockIdx.x] = temp[AT(SECTION - 1)];
    temp[AT(SECTION - 1)] = 0;
  }
  for (int d = 1; d < SECTION; d <<= 1) {
    offset >>= 1;
    __syncthreads();
    if (t < d) {
      int ai = AT(offset * (2 * t + 1) - 1), bi = AT(offset * (2 * t + 2) - 1);
      float left = temp[ai];
      temp[ai] = temp[bi];
      temp[bi] += left;
    }
  }
  __syncthreads();
  if (base + t < n) out[base + t] = temp[AT(t)] + first;
  if (base + u < n) out[base + u] = temp[AT(u)] + second;
}

__global__ void addTotals(float* out, const float* totals, int n) {
  int i = (blockIdx.x + 1) * SECTION + threadIdx.x;
  if (i < n) out[i] += totals[blockIdx.x];
}

static void scanLevel(const float* in, float* out, float* scratch, int n) {
  int blocks = (n + SECTION - 1) / SECTION;
  prescan<<<blocks, SECTION / 2>>>(in, out, scratch, n);
  if (blocks == 1) return;
  scanLevel(scratch, scratch, scratch + blocks, blocks);
  addTotals<<<blocks - 1, SECTION>>>(out, scratch, n);
}

void solve(const float* in, float* out, int n) {
  static float* scratch;
  if (!scratch) cudaMalloc(&scratch, 65536 * sizeof(float));
  scanLevel(in, out, scratch, n);
}
