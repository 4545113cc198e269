// The stack and the heap are as small as on a GPU, until cudaDeviceSetLimit raises them.
#include "../support.cuh"

__device__ __noinline__ int descend(int depth) {
  volatile int kept[16];
  kept[depth % 16] = depth;
  // expect default_stack: crash
  return depth == 0 ? 0 : descend(depth - 1) + kept[depth % 16];
}

__global__ void sum_down(int* data, int depth) { *data = descend(depth); }

__global__ void take(int mebibytes) {
  volatile char* block = static_cast<char*>(malloc(size_t(mebibytes) << 20));
  // expect default_heap heap_after_reset: out_of_bounds
  *block = 1;
  free(const_cast<char*>(block));
}

int main(int, char** argv) {
  SCENARIO(default_stack) sum_down<<<1, 1>>>(Array<>(1), 60);
  SCENARIO(default_heap) take<<<4, 1>>>(6), take<<<1, 1>>>(16);
  SCENARIO(heap_after_reset) {
    cudaDeviceSetLimit(cudaLimitMallocHeapSize, 256 << 20);
    cudaDeviceReset();
    take<<<1, 1>>>(16);
  }
  cudaDeviceSynchronize();
}
