// Member masks that don't fit the threads, and races of which only some can do harm.
#include "../support.cuh"

__global__ void one_too_many(int* data, int operation) {
  int value = threadIdx.x;
  if (threadIdx.x <= 16) {
    // expect sync_outside_mask: barrier_divergence
    if (operation == 0) __syncwarp(0xffff);
    // expect shuffle_outside_mask: barrier_divergence
    if (operation == 1) value = __shfl_sync(0xffff, value, 0);
    // expect vote_outside_mask: barrier_divergence
    if (operation == 2) value = __ballot_sync(0xffff, 1);
    // expect match_outside_mask: barrier_divergence
    if (operation == 3) value = __match_any_sync(0xffff, value);
    // expect reduction_outside_mask: barrier_divergence
    if (operation == 4) value = __reduce_add_sync(0xffff, value);
  }
  data[threadIdx.x] = value;
}

__global__ void own_masks(int* data) {
  // expect masks_differ: barrier_divergence
  data[threadIdx.x] = __ballot_sync(~0u >> (31 - threadIdx.x), 1);
}

__global__ void from_other_half(int* data) {
  // expect source_outside_mask: uninitialized_read any
  data[threadIdx.x] = __shfl_sync(threadIdx.x < 16 ? 0xffffu : 0xffff0000u, threadIdx.x, 0);
}

__global__ void lost_update(volatile int* sum) {
  // expect volatile_update_with_fence: race
  *sum = *sum + 1;
  __threadfence();
}

__global__ void locked_update(int* lock, volatile int* sum, bool fences_for_all) {
  while (atomicCAS(lock, 0, 1) != 0) continue;
  __threadfence();
  // expect lock_with_narrow_fence: race
  *sum = *sum + 1;
  fences_for_all ? __threadfence() : __threadfence_block();
  atomicExch(lock, 0);
}

template <class Cell>
__global__ void locked_store(int* lock, Cell* cell, int fence, bool exchanges) {
  while ((exchanges ? atomicExch(lock, 1) : atomicCAS(lock, 0, 1)) != 0) continue;
  if (fence == 1) __threadfence_block();
  if (fence == 2) __threadfence();
  // expect no_fence_after_lock narrow_fence_after_lock volatile_under_unfenced_lock: race
  *cell = blockIdx.x + 1;
  __threadfence();
  atomicExch(lock, 0);
}

__global__ void largest(int* best) {
  const int value = global_index() * 37 % 101;
  // expect test_before_atomic: race advice
  if (value > *best) atomicMax(best, value);
}

__global__ void largest_with_place(int* best, int* places) {
  const int value = global_index() * 37 % 101;
  // expect test_decides_more: race
  if (value > *best) atomicMax(best, value), places[global_index()] = 1;
}

__global__ void dropped_read(volatile int* data) {
  // expect read_is_dropped: race advice
  data[threadIdx.x] = 1, (void)int(data[63 - threadIdx.x]);
}

int main(int, char** argv) {
  Array<> data(256), other(256);
  SCENARIO(sync_outside_mask) one_too_many<<<1, 32>>>(data, 0);
  SCENARIO(shuffle_outside_mask) one_too_many<<<1, 32>>>(data, 1);
  SCENARIO(vote_outside_mask) one_too_many<<<1, 32>>>(data, 2);
  SCENARIO(match_outside_mask) one_too_many<<<1, 32>>>(data, 3);
  SCENARIO(reduction_outside_mask) one_too_many<<<1, 32>>>(data, 4);
  SCENARIO(masks_differ) own_masks<<<1, 32>>>(data);
  SCENARIO(source_outside_mask) from_other_half<<<1, 32>>>(data);
  SCENARIO(volatile_update_with_fence) lost_update<<<64, 1>>>(data);
  SCENARIO(lock_with_narrow_fence) locked_update<<<8, 1>>>(other, data, false);
  SCENARIO(no_fence_after_lock) locked_store<int><<<8, 1>>>(other, data, 0, false);
  SCENARIO(narrow_fence_after_lock) locked_store<int><<<8, 1>>>(other, data, 1, true);
  SCENARIO(volatile_under_unfenced_lock) locked_store<volatile int><<<8, 1>>>(other, data, 0, false);
  SCENARIO(test_before_atomic) {
    locked_store<int><<<8, 40>>>(other, data, 2, false);
    locked_store<volatile int><<<8, 40>>>(other, data, 2, true);
    // With proper fences the same lock adds no finding.
    locked_update<<<8, 1>>>(other, data, true);
    largest<<<4, 64>>>(data);
  }
  SCENARIO(test_decides_more) largest_with_place<<<4, 64>>>(data, other);
  SCENARIO(read_is_dropped) dropped_read<<<1, 64>>>(data);
  cudaDeviceSynchronize();
}
