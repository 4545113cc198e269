// CUB's warp, block and device algorithms. Its device scan passes sums between running blocks.
#include <cub/block/block_load.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cub/block/block_store.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "../support.cuh"

__global__ void block_algorithms(int* data) {
  using Load = cub::BlockLoad<int, 96, 3, cub::BLOCK_LOAD_WARP_TRANSPOSE>;
  using Sort = cub::BlockRadixSort<int, 96, 3>;
  using Scan = cub::BlockScan<int, 96>;
  using Reduce = cub::BlockReduce<int, 96, cub::BLOCK_REDUCE_RAKING>;
  using Store = cub::BlockStore<int, 96, 3, cub::BLOCK_STORE_TRANSPOSE>;
  __shared__ union {
    Load::TempStorage load;
    Sort::TempStorage sort;
    Scan::TempStorage scan;
    Reduce::TempStorage reduce;
    Store::TempStorage store;
  } scratch;
  int items[3];
  data += blockIdx.x * 288;
  Load(scratch.load).Load(data, items);
  __syncthreads();
  Sort(scratch.sort).Sort(items, 0, 12);
  __syncthreads();
  Scan(scratch.scan).ExclusiveSum(items, items);
  __syncthreads();
  const int total = Reduce(scratch.reduce).Sum(items);
  if (threadIdx.x == 0) items[0] = total;
  __syncthreads();
  Store(scratch.store).Store(data, items);
}

// A logical warp whose size is no power of two goes through shared memory.
__global__ void warp_algorithms(float* data) {
  __shared__ cub::WarpScan<float, 7>::TempStorage scan;
  __shared__ cub::WarpReduce<float, 7>::TempStorage reduce;
  __shared__ cub::BlockReduce<float, 50>::TempStorage block;
  float value = data[threadIdx.x];
  if (threadIdx.x < 7) {
    cub::WarpScan<float, 7>(scan).InclusiveSum(value, value);
    const float sum = cub::WarpReduce<float, 7>(reduce).Sum(value);
    if (threadIdx.x == 0) value = sum;
  }
  const float total = cub::BlockReduce<float, 50>(block).Sum(value, 45);
  data[threadIdx.x] = threadIdx.x == 0 ? total : value;
}

template <class Algorithm>
void with_scratch(Algorithm algorithm) {
  size_t bytes = 0;
  void* scratch = nullptr;
  algorithm(scratch, bytes);
  cudaMalloc(&scratch, bytes);
  algorithm(scratch, bytes);
  cudaFree(scratch);
}

struct IsOdd {
  __device__ bool operator()(int value) const { return value % 2; }
};

int main() {
  constexpr int kSize = 30011;
  Array<> data(576, 4000), in(kSize, 60000), out(kSize), count(1);
  Array<float> floats(50, 20);
  block_algorithms<<<2, 96>>>(data);
  data.print("block algorithms");
  warp_algorithms<<<1, 50>>>(floats);
  floats.print("warp algorithms");
  int *from = in, *to = out;
  with_scratch([&](void* p, size_t& n) { cub::DeviceReduce::Sum(p, n, from, count.get(), kSize); });
  count.print("device reduce");
  with_scratch([&](void* p, size_t& n) { cub::DeviceScan::ExclusiveSum(p, n, from, to, kSize); });
  out.print("device scan");
  with_scratch(
      [&](void* p, size_t& n) { cub::DeviceSelect::If(p, n, from, to, count.get(), kSize, IsOdd()); });
  out.print("device select");
  for (int size : {700, kSize}) {
    with_scratch([&](void* p, size_t& n) { cub::DeviceRadixSort::SortKeys(p, n, from, to, size, 0, 16); });
    out.print("device sort");
  }
}
