// Tile totals are summed and scanned first, then Sklansky's network scans each tile from its offset.
#include <cuda_runtime.h>

constexpr int THREADS = 256, TILE = 2 * THREADS;

__global__ void tile_totals(const float* in, float* totals) {
  const int tile = blockIdx.x * blockDim.y + threadIdx.y;
  float sum = 0;
  for (int i = threadIdx.x; i < TILE; i += 32) sum += in[tile * TILE + i];
  for (int d = 16; d > 0; d >>= 1) sum += __shfl_down_sync(0xffffffff, sum, d);
  if (threadIdx.x == 0) totals[tile] = sum;
}

__global__ void sklansky(const float* in, float* out, const float* offsets, int n) {
  __shared__ float s[TILE];
  const int t = threadIdx.x, base = blockIdx.x * TILE;
  for (int i = t; i < TILE; i += THREADS) s[i] = base + i < n ? in[base + i] : 0;
  __syncthreads();
  for (int span = 1; span < TILE; span <<= 1) {
    const int within = t & (span - 1), start = 2 * (t - within) + span;
    s[start + within] += s[start - 1];
    __syncthreads();
  }
  const float offset = blockIdx.x > 0 ? offsets[blockIdx.x - 1] : 0;
  for (int i = t; i < TILE; i += THREADS)
    if (base + i < n) out[base + i] = s[i] + offset;
}

static void scan(const float* in, float* out, float* scratch, int n) {
  const int tiles = (n + TILE - 1) / TILE;
  if (tiles > 1) {
    tile_totals<<<tiles / 8, dim3(32, 8)>>>(in, scratch);
    scan(scratch, scratch, scratch + tiles, tiles);
  }
  sklansky<<<tiles, THREADS>>>(in, out, scratch, n);
}

void solve(const float* in, float* out, int n) {
  static float* scratch = nullptr;
  if (!scratch) cudaMalloc(&scratch, 65536 * sizeof(float));
  scan(in, out, scratch, n);
}
