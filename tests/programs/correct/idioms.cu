// Right code that looks wrong to a simple check, and limits that a program has raised.
#include "../support.cuh"

// The compiler counts from -1, which is also what an unset variable holds here.
__global__ void last_product(const int* data, int* result, int length) {
  int product = 0;
  for (int i = 0; i < length; ++i) product = data[i] * data[i * 3];
  *result = product;
}

__device__ __noinline__ bool find(int key, int& value) {
  if (key % 2 != 0) return false;
  value = key;
  return true;
}

__global__ void only_if_found(int* results) {
  int value;
  results[threadIdx.x] = find(threadIdx.x, value) ? value : -1;
}

__global__ void exchange_as_store(int* result) {
  __shared__ int count;
  atomicExch(&count, 0);
  __syncthreads();
  atomicAdd(&count, 1);
  __syncthreads();
  if (threadIdx.x == 0) *result = count;
}

__global__ void halves_apart(int* results) {
  results[threadIdx.x] = __shfl_xor_sync(threadIdx.x < 16 ? 0xffffu : 0xffff0000u, threadIdx.x, 15);
}

__global__ void take_turns(volatile int* turn) {
  while (*turn != blockIdx.x) continue;
  __threadfence();
  *turn = *turn + 1;
}

__device__ __noinline__ int descend(int depth) {
  volatile int kept[16];
  kept[depth % 16] = depth;
  return depth == 0 ? 0 : descend(depth - 1) + kept[depth % 16];
}

__global__ void sum_down(int* result) { *result = descend(600); }

__global__ void take_much(int* result) {
  void* block = malloc(64 << 20);
  *result = block != nullptr;
  free(block);
}

int main() {
  cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 << 20);
  cudaDeviceSetLimit(cudaLimitStackSize, 100000);
  Array<> data(256, 9), results(32), one(1);
  last_product<<<1, 1>>>(data, one, 64), one.print("last product");
  only_if_found<<<1, 32>>>(results), results.print("only if found");
  exchange_as_store<<<1, 64>>>(one), one.print("exchange as store");
  halves_apart<<<1, 32>>>(results), results.print("halves apart");
  Array<> turn(1);
  take_turns<<<8, 1>>>(turn), turn.print("turns");
  sum_down<<<1, 1>>>(one), one.print("deep recursion");
  take_much<<<1, 1>>>(one), one.print("large heap");
}
