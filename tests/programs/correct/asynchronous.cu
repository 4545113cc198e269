// libcu++'s barriers, pipelines and atomics, and the asynchronous copies beneath them.
#include <cooperative_groups.h>
#include <cuda_pipeline.h>

#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/semaphore>

#include "../support.cuh"

#pragma nv_diag_suppress static_var_with_dynamic_init

namespace cg = cooperative_groups;
using Barrier = cuda::barrier<cuda::thread_scope_block>;

__global__ void split_barrier(int* data) {
  __shared__ Barrier barrier;
  __shared__ int box[80];
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  __syncthreads();
  int value = data[threadIdx.x];
  for (int round = 0; round < 4; ++round) {
    box[threadIdx.x] = value;
    auto token = barrier.arrive();
    value *= 3;
    barrier.wait(std::move(token));
    value += box[(threadIdx.x + 33) % 80];
    barrier.arrive_and_wait();
  }
  data[threadIdx.x] = value;
  barrier.arrive_and_drop();
}

__global__ void copy_with_barrier(const int* in, int* out) {
  __shared__ Barrier barrier;
  __shared__ __align__(16) int stage[256];
  const auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&barrier, blockDim.x);
  block.sync();
  for (int step = 0; step < 3; ++step) {
    cuda::memcpy_async(block, stage, in + step * 256, cuda::aligned_size_t<16>(sizeof stage), barrier);
    barrier.arrive_and_wait();
    out[global_index()] += stage[255 - threadIdx.x];
    barrier.arrive_and_wait();
  }
}

__global__ void block_pipeline(const int* in, int* out) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  __shared__ int stage[2][64];
  const auto block = cg::this_thread_block();
  auto pipeline = cuda::make_pipeline(block, &state);
  for (int step = 0, fetched = 0; step < 6; ++step) {
    for (; fetched < 6 && fetched < step + 2; ++fetched) {
      pipeline.producer_acquire();
      cuda::memcpy_async(block, stage[fetched % 2], in + 64 * fetched, sizeof stage[0], pipeline);
      pipeline.producer_commit();
    }
    pipeline.consumer_wait();
    out[global_index()] += step * stage[step % 2][63 - threadIdx.x];
    pipeline.consumer_release();
  }
}

__global__ void thread_pipeline(const int* in, int* out) {
  __shared__ int stage[3][64];
  auto pipeline = cuda::make_pipeline();
  for (int step = 0; step < 3; ++step) {
    pipeline.producer_acquire();
    cuda::memcpy_async(&stage[step][threadIdx.x], in + 64 * step + threadIdx.x, sizeof(int), pipeline);
    pipeline.producer_commit();
  }
  for (int step = 0; step < 3; ++step) {
    pipeline.consumer_wait();
    out[threadIdx.x] = out[threadIdx.x] * 2 + stage[step][threadIdx.x];
    pipeline.consumer_release();
  }
}

__global__ void zero_filled_copy(const int4* in, int* out) {
  __shared__ int4 stage[2][64];
  __pipeline_memcpy_async(&stage[0][threadIdx.x], in + threadIdx.x, 16, 6);
  __pipeline_commit();
  const int bytes = threadIdx.x < 40 ? 16 : 0;  // with no bytes to read, the address may be anywhere
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   unsigned(__cvta_generic_to_shared(&stage[1][threadIdx.x]))),
               "l"(in + threadIdx.x + (bytes ? 0 : 100000)), "r"(bytes));
  __pipeline_wait_prior(0);
  out[threadIdx.x] = stage[0][threadIdx.x].z + stage[0][threadIdx.x].w;
  asm volatile("cp.async.wait_all;" ::: "memory");
  __syncthreads();
  out[threadIdx.x] += stage[1][63 - threadIdx.x].y;
}

__global__ void release_and_acquire(int* flag, int* data) {
  cuda::atomic_ref<int, cuda::thread_scope_device> ready(*flag);
  if (blockIdx.x == 1) {
    data[0] = 42;
    ready.store(1, cuda::memory_order_release);
    ready.notify_all();
  } else {
    ready.wait(0, cuda::memory_order_acquire);
    data[blockIdx.x + 1] = data[0] + 1;
  }
}

__global__ void relaxed_with_fences(int* flag, int* data) {
  cuda::atomic_ref<int, cuda::thread_scope_block> ready(*flag);
  if (threadIdx.x == 40) {
    data[0] = 5;
    cuda::atomic_thread_fence(cuda::memory_order_release, cuda::thread_scope_block);
    ready.store(2, cuda::memory_order_relaxed);
  } else {
    while (ready.load(cuda::memory_order_relaxed) != 2) {
    }
    cuda::atomic_thread_fence(cuda::memory_order_acquire, cuda::thread_scope_block);
    data[threadIdx.x + 1] = data[0];
  }
}

__device__ cuda::binary_semaphore<cuda::thread_scope_device> semaphore(1);
__device__ cuda::atomic<long long, cuda::thread_scope_device> tickets;

__global__ void guarded(int* data, unsigned char* bytes) {
  const int ticket = tickets++;
  cuda::atomic_ref<unsigned char, cuda::thread_scope_device>(bytes[ticket % 4]).fetch_add(3);
  semaphore.acquire();
  *data += ticket;
  semaphore.release();
}

int main() {
  Array<> in(1024, 100), out(128), flag(1);
  Array<unsigned char> bytes(4);
  split_barrier<<<1, 80>>>(in);
  in.print("split barrier");
  copy_with_barrier<<<2, 64>>>(in, out);
  out.print("copy with a barrier");
  block_pipeline<<<2, 64>>>(in, out);
  out.print("block pipeline");
  thread_pipeline<<<1, 64>>>(in, out);
  out.print("thread pipeline");
  zero_filled_copy<<<1, 64>>>(reinterpret_cast<int4*>(in.get()), out);
  out.print("zero-filled copy");
  release_and_acquire<<<3, 1>>>(flag, out);
  out.print("release and acquire");
  relaxed_with_fences<<<1, 64>>>(flag, out);
  out.print("relaxed with fences");
  guarded<<<3, 5>>>(out, bytes);
  out.print("semaphore");
  bytes.print("byte atomics");
}
