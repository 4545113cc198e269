// Races. Most give the right numbers when warps run in lockstep and blocks one after another.
#include <cuda_pipeline.h>
#include <mma.h>

#include <cuda/atomic>

#include "../support.cuh"

__global__ void no_barrier_after_store(int* data, int partner) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  // expect between_warps within_a_warp: race
  tile[threadIdx.x] = data[threadIdx.x] + 1;
  // expect between_warps within_a_warp: race
  data[threadIdx.x] = tile[threadIdx.x ^ partner];
}

__global__ void no_barrier_before_reuse(int* data, int rounds) {
  __shared__ int tile[64];
  int sum = 0;
  for (int round = 0; round < rounds; ++round) {
    // expect tile_reused: race
    tile[threadIdx.x] = data[threadIdx.x] + round;
    __syncthreads();
    // expect tile_reused: race
    sum += tile[63 - threadIdx.x];
  }
  data[threadIdx.x] = sum;
}

// The writer is itself the last to read, so one remembered reader is not enough.
__global__ void one_of_many_readers(int* data) {
  __shared__ int pivot;
  if (threadIdx.x == 0) pivot = data[0];
  __syncthreads();
  // expect many_readers: race
  data[threadIdx.x] += pivot;
  __syncwarp();
  // expect many_readers: race
  if (threadIdx.x == 63) pivot = -1;
}

__global__ void volatile_reduction(int* data) {
  __shared__ volatile int sums[64];
  sums[threadIdx.x] = data[threadIdx.x], sums[threadIdx.x + 32] = 0;
  __syncwarp();
  // expect volatile_in_a_warp: race
  for (int step = 16; step > 0; step /= 2) sums[threadIdx.x] += sums[threadIdx.x + step];
  data[threadIdx.x] = sums[threadIdx.x];
}

__global__ void too_narrow(int* data, unsigned mask, int partner) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  // expect syncwarp_between_warps syncwarp_of_half: race
  tile[threadIdx.x] = threadIdx.x;
  __syncwarp(mask << (threadIdx.x & 16 & ~(mask >> 16)));
  // expect syncwarp_between_warps syncwarp_of_half: race
  data[threadIdx.x] = tile[threadIdx.x ^ partner];
}

__global__ void fence_for_barrier(int* data) {
  __shared__ int tile[64];
  tile[threadIdx.x] = 0;
  __syncthreads();
  // expect fence_is_no_barrier: race
  tile[threadIdx.x] = threadIdx.x;
  __threadfence_block();
  // expect fence_is_no_barrier: race
  data[threadIdx.x] = tile[threadIdx.x % 32];
}

__global__ void all_store(int* data) {
  __shared__ int winner;
  // expect different_values_stored: race
  winner = threadIdx.x;
  __syncthreads();
  data[threadIdx.x] = winner;
}

__global__ void bytes_and_words(int* data) {
  __shared__ int words[16];
  words[threadIdx.x % 16] = 0;
  __syncthreads();
  // expect mixed_widths: race
  reinterpret_cast<char*>(words)[threadIdx.x] = 1;
  // expect mixed_widths: race
  if (threadIdx.x == 63) *data = words[0];
}

__global__ void clear_then_count(int* data) {
  __shared__ int total;
  // expect clear_against_atomic: race
  if (threadIdx.x == 0) total = 0;
  // expect clear_against_atomic: race
  atomicAdd(&total, 1);
  __syncthreads();
  data[threadIdx.x] = total;
}

__global__ void read_during_count(int* data) {
  // expect read_against_atomic: race
  atomicAdd(data, 1);
  __syncthreads();
  // expect read_against_atomic: race
  if (global_index() == 0) data[1] = data[0];
}

__global__ void plain_add(int* total) {
  // expect add_between_blocks add_between_warps add_between_far_blocks: race
  if (threadIdx.x % 32 == 0 && blockIdx.x % max(gridDim.x - 1, 1) == 0) *total += 1;
}

__global__ void shift_in_place(int* data) {
  // expect in_place_between_blocks: race
  const int next = data[global_index() + 1];
  __syncthreads();
  // expect in_place_between_blocks: race
  data[global_index()] = next + 1;
}

__global__ void last_block_sums(int* partial, unsigned* done) {
  // expect reduction_without_fence: race
  partial[blockIdx.x] = blockIdx.x + 1;
  if (atomicInc(done, gridDim.x) != gridDim.x - 1) return;
  // expect reduction_without_fence: race
  partial[8] = partial[0] + partial[1] + partial[2];
}

__global__ void lock_without_fences(int* lock, int* total) {
  while (atomicCAS(lock, 0, 1) != 0) {
  }
  // expect unfenced_lock: race
  *total += 1;
  atomicExch(lock, 0);
}

__global__ void publish(int* flag, int* data, bool late) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 0) {
    if (late) ready.store(1, cuda::memory_order_release);
    // expect relaxed_flag store_after_release: race
    data[0] = 42;
    if (!late) ready.store(1, cuda::memory_order_relaxed);
  } else {
    while (ready.load(cuda::memory_order_acquire) == 0) {
    }
    // expect relaxed_flag store_after_release: race
    data[1] = data[0];
  }
}

__global__ void early_read(int* data, bool wait, int partner) {
  __shared__ int stage[2][64];
  stage[0][threadIdx.x] = stage[1][threadIdx.x] = 0;
  __syncthreads();
  __pipeline_memcpy_async(&stage[0][threadIdx.x], data + threadIdx.x, 4);
  __pipeline_commit();
  // expect newest_group_not_awaited wait_without_barrier: race
  __pipeline_memcpy_async(&stage[1][threadIdx.x], data + threadIdx.x, 4);
  __pipeline_commit();
  __pipeline_wait_prior(1);
  __syncthreads();
  if (wait) __pipeline_wait_prior(0);
  // expect newest_group_not_awaited wait_without_barrier: race
  data[64 + threadIdx.x] = stage[1][threadIdx.x ^ partner];
  __pipeline_wait_prior(0);
}

__global__ void warps_share_a_tile(float* out) {
  using namespace nvcuda::wmma;
  __shared__ __align__(32) float tile[256];
  fragment<accumulator, 16, 16, 16, float> sum;
  fill_fragment(sum, threadIdx.x / 32);
  // expect wmma_store_overlaps: race
  store_matrix_sync(tile, sum, 16, mem_row_major);
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];
}

__global__ void produce(int* data) { data[threadIdx.x] = threadIdx.x + 100; }
__global__ void consume(int* data) { data[64 + threadIdx.x] = data[threadIdx.x]; }

__global__ void mirror_tiles(int* values, int count) {
  for (int* tile = values; tile < values + count; tile += blockDim.x) {
    const int mirrored = tile[blockDim.x - 1 - threadIdx.x];
    __syncthreads();
    tile[threadIdx.x] = mirrored + 1;
  }
}

__global__ void raise_flag(int* flag) { *flag = 12345; }

int main(int, char** argv) {
  Array<> data(129, 50), zero(1);
  Array<float> floats(64);
  SCENARIO(between_warps) no_barrier_after_store<<<1, 64>>>(data, 32);
  SCENARIO(within_a_warp) no_barrier_after_store<<<1, 32>>>(data, 1);
  SCENARIO(tile_reused) no_barrier_before_reuse<<<1, 64>>>(data, 2);
  SCENARIO(many_readers) one_of_many_readers<<<1, 64>>>(data);
  SCENARIO(volatile_in_a_warp) volatile_reduction<<<1, 32>>>(data);
  SCENARIO(syncwarp_between_warps) too_narrow<<<1, 64>>>(data, ~0u, 32);
  SCENARIO(syncwarp_of_half) too_narrow<<<1, 32>>>(data, 0xffff, 16);
  SCENARIO(fence_is_no_barrier) fence_for_barrier<<<1, 64>>>(data);
  SCENARIO(different_values_stored) all_store<<<1, 32>>>(data);
  SCENARIO(mixed_widths) bytes_and_words<<<1, 64>>>(data);
  SCENARIO(clear_against_atomic) clear_then_count<<<1, 64>>>(data);
  SCENARIO(read_against_atomic) read_during_count<<<2, 32>>>(data);
  SCENARIO(add_between_blocks) plain_add<<<2, 32>>>(zero);
  SCENARIO(add_between_warps) plain_add<<<1, 64>>>(zero);
  SCENARIO(add_between_far_blocks) plain_add<<<1025, 1>>>(zero);
  SCENARIO(in_place_between_blocks) shift_in_place<<<2, 64>>>(data);
  SCENARIO(reduction_without_fence) last_block_sums<<<3, 1>>>(data, (unsigned*)zero.get());
  SCENARIO(unfenced_lock) lock_without_fences<<<3, 1>>>(zero, data);
  SCENARIO(relaxed_flag) publish<<<2, 1>>>(zero, data, false);
  SCENARIO(store_after_release) publish<<<2, 1>>>(zero, data, true);
  SCENARIO(newest_group_not_awaited) early_read<<<1, 64>>>(data, false, 0);
  SCENARIO(wait_without_barrier) early_read<<<1, 64>>>(data, true, 32);
  SCENARIO(wmma_store_overlaps) warps_share_a_tile<<<1, 64>>>(floats);

  cudaStream_t first, second;
  cudaEvent_t too_early;
  int host[64] = {-1};
  cudaStreamCreateWithFlags(&first, cudaStreamNonBlocking), cudaStreamCreate(&second);
  cudaEventCreate(&too_early), cudaEventRecord(too_early, first), cudaStreamWaitEvent(second, too_early);
  // expect kernels_in_two_streams: race
  SCENARIO(kernels_in_two_streams) produce<<<1, 64, 0, first>>>(data), consume<<<1, 64, 0, second>>>(data);
  SCENARIO(upload_not_awaited) {
    cudaMemcpyAsync(data, host, sizeof host, cudaMemcpyHostToDevice, first);
    // expect upload_not_awaited: race
    consume<<<1, 64, 0, second>>>(data);
  }
  SCENARIO(download_too_early) {
    produce<<<1, 64, 0, first>>>(data);
    // expect download_too_early: race
    cudaMemcpy(host, data, sizeof host, cudaMemcpyDeviceToHost);
  }
  SCENARIO(download_during_a_large_block) {
    int* many;
    cudaMalloc(&many, 1 << 20), cudaMemset(many, 0, 1 << 20), cudaDeviceSynchronize();
    mirror_tiles<<<1, 64, 0, first>>>(many, 1 << 18);
    // expect download_during_a_large_block: race
    cudaMemcpyAsync(host, many, sizeof host, cudaMemcpyDeviceToHost, second);
  }
  SCENARIO(download_while_blocks_store_one_value) {
    raise_flag<<<4, 64, 0, first>>>(data);
    // expect download_while_blocks_store_one_value: race
    cudaMemcpyAsync(host, data, sizeof host, cudaMemcpyDeviceToHost, second);
  }
  SCENARIO(buffer_cleared_in_use) {
    consume<<<1, 64, 0, first>>>(data);
    // expect buffer_cleared_in_use: race
    cudaMemsetAsync(data, 0, sizeof host, second);
  }
  SCENARIO(staging_buffer_reused) {
    int* pinned;
    cudaMallocHost(&pinned, sizeof(int));
    for (int i = 0; i < 2; ++i) {
      *pinned = i;
      // expect staging_buffer_reused: race
      cudaMemcpyAsync(data + i, pinned, sizeof(int), cudaMemcpyHostToDevice);
    }
  }
  // expect adds_in_two_streams: race
  SCENARIO(adds_in_two_streams) for (auto stream : {first, second}) plain_add<<<1, 1, 0, stream>>>(zero);
  cudaDeviceSynchronize();
}
