// Surroundings for the examples in docs/findings.md. The test writes each one to KIND_N.inc, and the
// program's argument names the one to run.

#include <cuda_pipeline.h>

#include <cstdio>
#include <cstring>

#pragma nv_diag_suppress 177, 550  // Each example uses only some of the variables.

#define KERNEL(name)                                                     \
  __global__ void name(float* x, float* y, float* total, int n) {        \
    __shared__ float tile[256], sums[256];                               \
    const int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;          \
    const int row = 1, width = 45;                                       \
    float sum = 0, block_sum = 1 + blockIdx.x;                           \
    sums[t] = 1;                                                         \
    __syncthreads();
#define END_KERNEL y[n + i] = sum + sums[t]; }
#define CHOSEN(name) if (std::strcmp(argv[1], #name) == 0)
#define LAUNCH(name, n) CHOSEN(name) name<<<blocks, 256>>>(d_x, d_y, d_sum, n);

KERNEL(out_of_bounds_1)
#include "out_of_bounds_1.inc"
END_KERNEL
KERNEL(misaligned_1)
#include "misaligned_1.inc"
  sum = v.x + v.y + v.z + v.w;
END_KERNEL
KERNEL(race_1)
#include "race_1.inc"
END_KERNEL
KERNEL(race_2)
#include "race_2.inc"
END_KERNEL
KERNEL(race_3)
#include "race_3.inc"
END_KERNEL
KERNEL(race_4)
#include "race_4.inc"
END_KERNEL
KERNEL(barrier_divergence_1)
#include "barrier_divergence_1.inc"
  sum = tile[0];
END_KERNEL
KERNEL(unsupported_1)
  const cudaSurfaceObject_t surface = n;
  const int column = t;
#include "unsupported_1.inc"
  sum = value;
END_KERNEL

__global__ void scale(float* x, int n) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) x[i] *= 2;
}

__global__ void count(int* total) { atomicAdd(total, 1); }

// Apart from main(), whose stack frame would otherwise hold the array in every run.
[[gnu::noinline]] void overflow_the_stack() {
#include "crash_1.inc"
  std::memset(staging, 1, sizeof staging);
  std::fwrite(staging, 1, 1, stdout);
}

int main(int, char** argv) {
  constexpr int n = 1000, blocks = 4, bytes = n * sizeof(float);
  static float x[n], host_array[n];
  for (int i = 0; i < n; ++i) x[i] = i + 1;
  float *d_x, *d_y, *d_sum, *managed;
  int* d_total;
  cudaStream_t first, second;
  cudaMalloc(&d_x, bytes);
  cudaMalloc(&d_y, 3 * bytes);
  cudaMalloc(&d_sum, sizeof(float));
  cudaMallocManaged(&managed, bytes);
  cudaMemcpy(d_x, x, bytes, cudaMemcpyHostToDevice);
  cudaMemcpy(d_sum, x, sizeof(float), cudaMemcpyHostToDevice);
  std::memcpy(managed, x, bytes);
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);

  LAUNCH(out_of_bounds_1, n)
  LAUNCH(misaligned_1, n)
  LAUNCH(race_1, 512)
  LAUNCH(race_2, n)
  LAUNCH(race_3, n)
  CHOSEN(race_4) race_4<<<1, 256>>>(d_x, d_y, d_sum, n);
  LAUNCH(barrier_divergence_1, n)
  LAUNCH(unsupported_1, n)
  CHOSEN(crash_1) overflow_the_stack();
  CHOSEN(use_after_free_1) {
#include "use_after_free_1.inc"
  }
  CHOSEN(host_pointer_1) {
#include "host_pointer_1.inc"
  }
  CHOSEN(device_pointer_on_host_1) {
#include "device_pointer_on_host_1.inc"
  }
  CHOSEN(race_5) {
#include "race_5.inc"
  }
  CHOSEN(race_6) {
#include "race_6.inc"
  }
  CHOSEN(uninitialized_read_1) {
#include "uninitialized_read_1.inc"
  }
  CHOSEN(bad_launch_1) {
    const int n = 100;
    float* x = d_x;
#include "bad_launch_1.inc"
  }
  CHOSEN(api_error_1) {
#include "api_error_1.inc"
  }
  cudaDeviceSynchronize();
}
