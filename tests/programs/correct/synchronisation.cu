// Every way of ordering accesses by hand. None of them is a race.
#include "../support.cuh"

__global__ void fence_reduction(const int* in, volatile int* partial, unsigned* done, int* total) {
  __shared__ int sums[64];
  __shared__ bool last;
  sums[threadIdx.x] = in[global_index()];
  for (int step = 32; step > 0; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] += sums[threadIdx.x + step];
  }
  if (threadIdx.x == 0) {
    partial[blockIdx.x] = sums[0];
    __threadfence();
    last = atomicInc(done, gridDim.x - 1) == gridDim.x - 1;
  }
  __syncthreads();
  if (last && threadIdx.x < gridDim.x) atomicAdd(total, partial[threadIdx.x]);
}

__global__ void lock_in_warp(int* total) {
  __shared__ int lock, sum;
  if (threadIdx.x == 0) lock = sum = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  sum += threadIdx.x;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  if (threadIdx.x == 0) *total = sum;
}

__global__ void lock_between_blocks(int* lock, int* total) {
  if (threadIdx.x % 16 != 0) return;
  while (atomicCAS(lock, 0, 1) != 0) __nanosleep(20);
  __threadfence();
  *total += global_index();
  __threadfence();
  atomicExch(lock, 0);
}

// One thread takes the lock for its whole block.
__global__ void lock_per_block(int* lock, int* row) {
  if (threadIdx.x == 0) {
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    __threadfence();
  }
  __syncthreads();
  row[threadIdx.x] += blockIdx.x;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(lock, 0);
}

__global__ void chained_scan(int* ticket, int* flags, int* sums) {
  const int turn = atomicAdd(ticket, 1);
  while (turn > 0 && atomicAdd(&flags[turn - 1], 0) == 0) {
  }
  __threadfence();
  sums[turn] += turn > 0 ? sums[turn - 1] : 0;
  __threadfence();
  atomicExch(&flags[turn], 1);
}

// Early blocks wait for late ones, which a GPU runs at the same time.
__global__ void barrier_over_blocks(int* arrived, int* data, int* out) {
  data[global_index()] = global_index();
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    atomicAdd(arrived, 1);
    while (atomicAdd(arrived, 0) < gridDim.x) {
    }
    __threadfence();
  }
  __syncthreads();
  out[global_index()] = data[gridDim.x * blockDim.x - 1 - global_index()];
}

__global__ void lanes_take_turns(int* out) {
  __shared__ int turn, value;
  if (threadIdx.x == 0) turn = 39, value = 1;
  __syncthreads();
  while (atomicAdd(&turn, 0) != threadIdx.x) {
  }
  __threadfence_block();
  out[threadIdx.x] = value = value * 3 % 1001;
  __threadfence_block();
  atomicSub(&turn, 1);
}

__global__ void warp_reduction(int* data) {
  __shared__ int sums[64];
  const int t = threadIdx.x;
  sums[t] = data[t];
  for (int step = 16; step > 0; step /= 2) {
    __syncwarp();
    if (t % 32 < step) sums[t] += sums[t + step];
  }
  data[t] = sums[t];
}

__global__ void divergent_syncwarp(int* data) {
  __shared__ int box[32];
  const int t = threadIdx.x;
  if (data[t] % 2) {
    box[t] = t * t;
    __syncwarp();
    data[t] = box[31 - t] + __shfl_xor_sync(~0u, t, 1);
  } else {
    box[t] = -t;
    __syncwarp();
    data[t] = box[t ^ 3] * __shfl_xor_sync(~0u, t + 100, 1);
  }
  const unsigned quarter = 0xffu << (t & 24);
  __syncwarp();
  box[t] = data[t];
  __syncwarp(quarter);
  data[t] = box[t ^ 7];
}

__global__ void named_barriers(int* data) {
  __shared__ int box[32];
  const int lane = threadIdx.x % 32;
  for (int round = 0; round < 3; ++round) {
    if (threadIdx.x < 32) {
      box[lane] = data[lane] + round;
      asm volatile("bar.arrive 1, 64;" ::: "memory");
      asm volatile("bar.sync 2, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
      asm volatile("bar.sync 1, 64;" ::: "memory");
      data[32 + lane] += box[31 - lane];
      asm volatile("bar.arrive 2, 64;" ::: "memory");
    }
  }
}

__global__ void voting_barriers(int* data) {
  __shared__ int box[100];
  const int t = threadIdx.x;
  box[t] = data[t];
  const int odd = __syncthreads_count(box[t] % 2);
  int value = box[99 - t];
  while (__syncthreads_or(value > 0)) value -= 7;
  data[t] = value + odd * 100 + __syncthreads_and(t < 99);
}

__global__ void same_value_stores(const int* in, int* out) {
  __shared__ int found, width;
  found = 0;
  width = blockDim.x;
  __syncthreads();
  if (in[global_index()] > 5) found = 1;
  __syncthreads();
  out[0] = width;
  out[1 + blockIdx.x] = found;
}

__global__ void neighbouring_bytes(unsigned char* out) {
  __shared__ unsigned char bytes[67];
  bytes[threadIdx.x] = threadIdx.x;
  bytes[threadIdx.x] += blockIdx.x;
  __syncthreads();
  out[threadIdx.x * gridDim.x + blockIdx.x] = bytes[66 - threadIdx.x];
}

__global__ void histogram(const int* in, int* bins) {
  __shared__ int local[16];
  if (threadIdx.x < 16) local[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd_block(&local[in[global_index()]], 1);
  __syncthreads();
  if (threadIdx.x < 16) atomicAdd(&bins[threadIdx.x], local[threadIdx.x]);
}

// The CUDA guide's pattern for a new atomic operation: a plain first read, then compare and swap.
__global__ void compare_and_swap_loop(const float* in, float* largest) {
  int* bits = reinterpret_cast<int*>(largest);
  int old = *bits, assumed;
  do {
    assumed = old;
    old = atomicCAS(bits, assumed, __float_as_int(fmaxf(in[global_index()], __int_as_float(assumed))));
  } while (old != assumed);
}

__global__ void aggregated_atomics(const int* in, int* counts) {
  const int key = in[global_index()];
  if (key == 0) return;
  const unsigned peers = __match_any_sync(__activemask(), key);
  if (threadIdx.x % 32 == __ffs(peers) - 1) atomicAdd(&counts[key], __popc(peers));
}

int main() {
  Array<> in(1024, 16);
  {
    Array<> partial(16), total(1);
    Array<unsigned> done(1);
    fence_reduction<<<16, 64>>>(in, partial, done, total);
    total.print("fence reduction");
    lock_in_warp<<<1, 70>>>(total);
    total.print("lock in a warp");
  }
  {
    Array<> lock(1), row(64), flags(40), sums(40, 9);
    lock_between_blocks<<<9, 64>>>(lock, row);
    row.print("lock between blocks");
    lock_per_block<<<7, 64>>>(lock, row);
    row.print("lock per block");
    chained_scan<<<40, 1>>>(lock, flags, sums);
    sums.print("chained scan");
  }
  Array<> arrived(1), data(512, 50), out(512);
  barrier_over_blocks<<<8, 64>>>(arrived, data, out);
  out.print("barrier over blocks");
  lanes_take_turns<<<1, 40>>>(out);
  out.print("lanes take turns");
  warp_reduction<<<1, 64>>>(data);
  data.print("warp reduction");
  divergent_syncwarp<<<1, 32>>>(in);
  in.print("divergent syncwarp");
  named_barriers<<<1, 96>>>(data);
  data.print("named barriers");
  voting_barriers<<<1, 100>>>(data);
  data.print("voting barriers");
  Array<> keys(1024, 16), bins(16);
  same_value_stores<<<4, 96>>>(keys, out);
  out.print("same-value stores");
  Array<unsigned char> bytes(67 * 3);
  neighbouring_bytes<<<3, 67>>>(bytes);
  bytes.print("neighbouring bytes");
  histogram<<<8, 128>>>(keys, bins);
  bins.print("histogram");
  aggregated_atomics<<<8, 128>>>(keys, bins);
  bins.print("aggregated atomics");
  Array<float> values(256, 1000), largest(1);
  compare_and_swap_loop<<<4, 64>>>(values, largest);
  largest.print("compare and swap loop");
}
