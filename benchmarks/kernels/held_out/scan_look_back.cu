// A single pass: blocks take tiles in ticket order, publish their totals, and look back for their prefix.
#include <cuda_runtime.h>

constexpr int THREADS = 256, ITEMS = 16, TILE = THREADS * ITEMS, MAX_TILES = 4096;
enum : unsigned { EMPTY, TOTAL, PREFIX };

// A state has its flag in the upper word and its value in the lower, so that one store publishes both.
using State = unsigned long long;

__device__ State make_state(unsigned flag, float value) { return State(flag) << 32 | __float_as_uint(value); }

// Run by one warp, which reads the states of 32 earlier tiles at a time.
__device__ float look_back(volatile State* states, int tile, int lane) {
  float prefix = 0;
  for (int nearest = tile - 1;; nearest -= 32) {
    State state;
    do {
      state = nearest - lane >= 0 ? states[nearest - lane] : make_state(PREFIX, 0);
    } while (__any_sync(~0u, state >> 32 == EMPTY));
    const unsigned complete = __ballot_sync(~0u, state >> 32 == PREFIX);
    float value = !complete || lane < __ffs(complete) ? __uint_as_float(unsigned(state)) : 0;
    for (int mask = 16; mask; mask >>= 1) value += __shfl_xor_sync(~0u, value, mask);
    prefix += value;
    if (complete) return prefix;
  }
}

__global__ void __launch_bounds__(THREADS) single_pass(const float* __restrict__ in, float* __restrict__ out,
                                                       volatile State* states, unsigned* counter) {
  __shared__ int tile;
  __shared__ float warp_sums[THREADS / 32], tile_prefix;
  const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (threadIdx.x == 0) tile = atomicAdd(counter, 1);
  __syncthreads();
  const int base = tile * TILE + warp * 32 * ITEMS + lane;
  float v[ITEMS], carry = 0;
#pragma unroll
  for (int i = 0; i < ITEMS; i++) v[i] = in[base + 32 * i];
#pragma unroll
  for (int i = 0; i < ITEMS; i++) {
#pragma unroll
    for (int d = 1; d < 32; d *= 2) {
      const float below = __shfl_up_sync(~0u, v[i], d);
      if (lane >= d) v[i] += below;
    }
    v[i] += carry;
    carry = __shfl_sync(~0u, v[i], 31);
  }
  if (lane == 0) warp_sums[warp] = carry;
  __syncthreads();
  if (warp == 0) {
    float total = 0;
    for (float sum : warp_sums) total += sum;
    if (lane == 0) states[tile] = make_state(TOTAL, total);
    const float prefix = look_back(states, tile, lane);
    if (lane == 0) {
      states[tile] = make_state(PREFIX, prefix + total);
      tile_prefix = prefix;
    }
  }
  __syncthreads();
  float offset = tile_prefix;
  for (int w = 0; w < warp; w++) offset += warp_sums[w];
#pragma unroll
  for (int i = 0; i < ITEMS; i++) out[base + 32 * i] = v[i] + offset;
}

void solve(const float* in, float* out, int n) {
  static State* states = nullptr;
  const size_t bytes = (MAX_TILES + 1) * sizeof(State);
  if (!states) cudaMalloc(&states, bytes);
  cudaMemsetAsync(states, 0, bytes);
  single_pass<<<n / TILE, THREADS>>>(in, out, states, reinterpret_cast<unsigned*>(states + MAX_TILES));
}
