// Unwritten memory, barriers that not everyone reaches, refused launches, and mistakes in host code.
#include <unistd.h>

#include <cassert>
#include <vector>

#include "../support.cuh"

__global__ void accumulate(int* sums) {
  // expect fresh_global half_cleared fresh_through_copy: uninitialized_read any
  sums[threadIdx.x] += 1;
}

__global__ void count(int* total) {
  // expect fresh_atomic: uninitialized_read any
  atomicAdd(total, 1);
}

__global__ void partly_staged(int* data) {
  __shared__ int tile[32];
  if (blockIdx.x == 0 || threadIdx.x < 20) tile[threadIdx.x] = 1;
  __syncthreads();
  // expect shared_left_by_another_block: uninitialized_read any
  data[global_index()] = tile[31 - threadIdx.x];
}

__global__ void local_sums(int* data, int length) {
  int sums[16];
  for (int i = 0; i < length; ++i) sums[i] = i;
  // expect fresh_local: uninitialized_read any
  data[threadIdx.x] = sums[threadIdx.x];
}

__global__ void sum_from_nothing(int* data, int length) {
  int sum;
  // expect unset_variable: uninitialized_read any
  for (int i = 0; i < length; ++i) sum += data[i];
  data[0] = sum;
}

__global__ void two_barriers(int* data, int split) {
  if (threadIdx.x < split) {
    data[threadIdx.x] = 1;
    // expect warps_at_different_barriers: barrier_divergence advice
    // expect lanes_at_different_barriers: barrier_divergence
    __syncthreads();
    atomicAdd(&data[100], 1);
  } else {
    atomicMax(&data[101], 1);
    // expect warps_at_different_barriers: barrier_divergence advice
    // expect lanes_at_different_barriers: barrier_divergence
    __syncthreads();
    data[threadIdx.x] *= 2;
  }
}

__global__ void some_leave(int* data, int size) {
  if (threadIdx.x >= size) return;
  data[threadIdx.x] = 1;
  // expect threads_have_left: barrier_divergence advice
  __syncthreads();
  data[64 + threadIdx.x] = data[0];
}

__global__ void lanes_wait_for_each_other(int* data) {
  if (threadIdx.x < 16) {
    __syncthreads();
  } else {
    // expect deadlock: barrier_divergence
    data[threadIdx.x] = __shfl_sync(~0u, data[threadIdx.x], 0);
  }
}

__global__ void checked(int size) {
  // expect device_assert: crash
  assert(size > 0);
}

__device__ __noinline__ int bottomless(volatile int* depth) {
  return *depth < 0 ? 0 : bottomless(depth) * *depth + 1;
}
// expect endless_recursion: crash anywhere
__global__ void recurse(int* data) { *data = bottomless(data); }

__global__ void idle() {}

int main(int, char** argv) {
  Array<> data(128);
  int *fresh, host[256] = {};
  cudaMalloc(&fresh, 128);
  SCENARIO(fresh_global) accumulate<<<1, 32>>>(fresh);
  SCENARIO(half_cleared) cudaMemset(fresh, 0, 32), accumulate<<<1, 32>>>(fresh);
  SCENARIO(fresh_through_copy)
  cudaMemcpy(data, fresh, 128, cudaMemcpyDeviceToDevice), accumulate<<<1, 32>>>(data);
  SCENARIO(fresh_atomic) count<<<1, 32>>>(fresh);
  SCENARIO(shared_left_by_another_block) partly_staged<<<4, 32>>>(data);
  SCENARIO(fresh_local) local_sums<<<1, 16>>>(data, 15);
  SCENARIO(unset_variable) sum_from_nothing<<<1, 1>>>(data, 9);
  SCENARIO(warps_at_different_barriers) two_barriers<<<1, 64>>>(data, 32);
  SCENARIO(lanes_at_different_barriers) two_barriers<<<1, 32>>>(data, 5);
  SCENARIO(threads_have_left) some_leave<<<1, 64>>>(data, 40);
  SCENARIO(deadlock) lanes_wait_for_each_other<<<1, 32>>>(data);
  SCENARIO(device_assert) checked<<<1, 2>>>(0);
  SCENARIO(endless_recursion) recurse<<<1, 1>>>(data);
  // expect empty_grid: bad_launch any
  SCENARIO(empty_grid) idle<<<0, 32>>>();
  // expect block_too_large: bad_launch any
  SCENARIO(block_too_large) idle<<<1, dim3(64, 64)>>>();
  // expect grid_too_tall: bad_launch any
  SCENARIO(grid_too_tall) idle<<<dim3(1, 65536), 1>>>();
  // expect too_much_shared: bad_launch any
  SCENARIO(too_much_shared) idle<<<1, 1, 50000>>>();
  // expect host_reads_device: device_pointer_on_host
  SCENARIO(host_reads_device) printf("%d\n", data.get()[3]);
  // expect host_memcpy_to_device: device_pointer_on_host
  SCENARIO(host_memcpy_to_device) memcpy(data, host, strlen(argv[1]));
  // expect copy_too_long: api_error advice
  SCENARIO(copy_too_long) cudaMemcpy(fresh, host, sizeof host, cudaMemcpyHostToDevice);
  // expect free_of_host_memory: api_error advice
  SCENARIO(free_of_host_memory) cudaFree(host);
  // expect no_such_device: api_error advice
  SCENARIO(no_such_device) cudaSetDevice(4);
  // expect never_freed: leak advice
  SCENARIO(never_freed) cudaMalloc((void**)host, 64);
  // expect copy_to_address_of_pointer: out_of_bounds
  SCENARIO(copy_to_address_of_pointer) cudaMemcpy(&fresh, Array<>(1 << 22), 4 << 22, cudaMemcpyDeviceToHost);
  // expect copy_after_free: use_after_free
  SCENARIO(copy_after_free) cudaFree(fresh), cudaMemcpy(host, fresh, 4, cudaMemcpyDeviceToHost);
  SCENARIO(managed_read_too_early) {
    int* total;
    cudaMallocManaged(&total, sizeof(int));
    *total = 0;
    // expect managed_read_too_early: race advice
    count<<<1, 32>>>(total);
    printf("%d\n", *total);
    cudaFree(total);
  }
  // expect garbage_to_device: crash anywhere
  SCENARIO(garbage_to_device) return write(200, memset(host, 'x', sizeof host), sizeof host) < 0;
  // expect uncaught_exception: crash anywhere
  SCENARIO(uncaught_exception) std::vector<int>().at(1);
  // expect null_on_host: crash
  SCENARIO(null_on_host) * reinterpret_cast<volatile int*>(size_t(atoi(argv[1]))) = 1;
  cudaDeviceSynchronize();
  cudaFree(fresh);
}
