// Cooperative groups.
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "../support.cuh"

namespace cg = cooperative_groups;

template <int kWidth>
__global__ void tiles(int* data) {
  __shared__ int box[256];
  const auto tile = cg::tiled_partition<kWidth>(cg::this_thread_block());
  int value = data[global_index()];
  box[threadIdx.x] = value;
  tile.sync();
  value += box[threadIdx.x ^ (kWidth - 1)];
  value += cg::reduce(tile, value, cg::plus<int>()) + tile.shfl(value, 3) + tile.any(value > 90);
  value +=
      cg::inclusive_scan(tile, value % 5) + int(cg::reduce(tile, float(value % 77), cg::greater<float>()));
  data[global_index()] = value % 101;
}

__global__ void partitions(int* data) {
  const auto warp = cg::tiled_partition<32>(cg::this_thread_block());
  const int value = data[global_index()];
  const auto labelled = cg::labeled_partition(warp, value % 3);
  const auto odd = cg::binary_partition(warp, value % 2 == 1);
  data[global_index()] = cg::reduce(labelled, value, cg::bit_xor<int>()) + cg::exclusive_scan(odd, value) +
                         labelled.shfl(value, labelled.size() - 1) + odd.thread_rank();
}

__global__ void coalesced(const int* data, int* count) {
  if (data[global_index()] % 3 == 0) {
    const auto active = cg::coalesced_threads();
    if (active.thread_rank() == 0) atomicAdd(count, active.size());
  }
}

__global__ void staged_copy(const int* in, int* out, int length) {
  __shared__ __align__(16) int stage[2][128];
  const auto block = cg::this_thread_block();
  int sum = 0;
  cg::memcpy_async(block, stage[0], in, sizeof(int) * length);
  for (int step = 0; step < 4; ++step) {
    cg::memcpy_async(block, stage[(step + 1) % 2], in + 128 * (step + 1), sizeof(int) * length);
    cg::wait_prior<1>(block);
    sum += stage[step % 2][length - 1 - threadIdx.x];
    block.sync();
  }
  cg::wait(block);
  out[global_index()] = sum;
}

__global__ void whole_grid(int* a, int* b) {
  const auto grid = cg::this_grid();
  for (int round = 0; round < 3; ++round) {
    b[grid.thread_rank()] = a[grid.size() - 1 - grid.thread_rank()] + round;
    grid.sync();
    a[grid.thread_rank()] = b[(grid.thread_rank() + 70) % grid.size()] * 2;
    grid.sync();
  }
}

int main() {
  Array<> data(1024, 100), out(1024), count(1);
  tiles<8><<<2, 256>>>(data);
  data.print("tiles of 8");
  tiles<32><<<2, 256>>>(data);
  data.print("tiles of 32");
  tiles<128><<<2, 256>>>(data);
  data.print("tiles of 128");
  partitions<<<2, 64>>>(data);
  data.print("partitions");
  coalesced<<<4, 96>>>(data, count);
  count.print("coalesced threads");
  staged_copy<<<2, 64>>>(data, out, 127);
  out.print("memcpy_async");
  int *a = data, *b = out;
  void* arguments[] = {&a, &b};
  cudaLaunchCooperativeKernel((void*)whole_grid, 16, 64, arguments);
  data.print("grid sync");
}
