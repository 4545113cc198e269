// Measures the rates and latencies of a GPU data file (grader/cpu_device/model/gpus/).
//
//   nvcc -std=c++17 -O2 -arch=native microbenchmarks.cu -o microbenchmarks && ./microbenchmarks

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

constexpr int kRepeats = 4096;
constexpr size_t kBufferBytes = size_t{1} << 30;

template <typename Call>
double seconds(Call call) {
  std::vector<double> samples;
  for (int i = 0; i < 9; ++i) {
    cudaDeviceSynchronize();
    const auto start = std::chrono::steady_clock::now();
    call();
    cudaDeviceSynchronize();
    samples.push_back(std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

__global__ void nothing() {}

__global__ void wait_cycles(long long cycles) {
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// Reads `words` 16-byte words, a power of two, over and over and past L1.
__global__ void stream(const uint4* data, size_t words, int passes, unsigned* sink) {
  const size_t threads = size_t(gridDim.x) * blockDim.x;
  const size_t first = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  unsigned sum = 0;
#pragma unroll 8
  for (int pass = 0; pass < passes; ++pass) sum += __ldcg(&data[(first + pass * threads) & (words - 1)]).x;
  if (sum == 12345) *sink = sum;
}

__global__ void chase(const unsigned* next, int steps, unsigned* position) {
  unsigned at = *position;
  for (int i = 0; i < steps; ++i) at = next[at];
  *position = at;
}

// `spread` separates the addresses of neighbouring threads, and `mask` wraps them.
template <typename T, bool kShared>
__global__ void add_atomically(T* global, unsigned spread, unsigned mask, int repeats) {
  __shared__ T shared[1024];
  shared[threadIdx.x] = 0;
  __syncthreads();
  T* target = (kShared ? shared : global) + ((blockIdx.x * blockDim.x + threadIdx.x) * spread & mask);
  for (int i = 0; i < repeats; ++i) atomicAdd(target, T(threadIdx.x + i));
  __syncthreads();
  if (kShared && shared[threadIdx.x] == T(12345)) *global = 1;
}

__global__ void tensor_rate(float* sink) {
  float c[8][4] = {};
  const unsigned x = threadIdx.x * 0x01230123u & 0x3bff3bff;
  for (int i = 0; i < kRepeats; ++i)
    for (float* sum : c)
      asm volatile(
          "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, "
          "{%0,%1,%2,%3};"
          : "+f"(sum[0]), "+f"(sum[1]), "+f"(sum[2]), "+f"(sum[3])
          : "r"(x));
  for (const float* sum : c) sink[threadIdx.x] += sum[0];
}

int main() {
  cudaDeviceProp gpu;
  cudaGetDeviceProperties(&gpu, 0);
  const int multiprocessors = gpu.multiProcessorCount;
  unsigned *buffer, *sink;
  cudaMalloc(&buffer, kBufferBytes);
  cudaMalloc(&sink, 4096);
  cudaMemset(buffer, 1, kBufferBytes);

  const double call = seconds([] { nothing<<<1, 1>>>(); });
  const double hertz = 2e7 / (seconds([] { wait_cycles<<<1, 1>>>(20'000'000); }) - call);
  const auto cycles = [&](auto launch) { return (seconds(launch) - call) * hertz; };
  const double hundred = seconds([] {
    for (int i = 0; i <= 100; ++i) nothing<<<1, 1>>>();
  });
  std::printf("%s: %d multiprocessors, %.0f MHz\n", gpu.name, multiprocessors, hertz / 1e6);
  std::printf("first launch %.2f us, each further one %.2f us\n", call * 1e6, (hundred - call) * 1e4);
  for (const int threads : {32, 256, 1024})
    std::printf("cycles to start a block of %d threads: %.1f\n", threads,
                cycles([&] { nothing<<<multiprocessors * 2000, threads>>>(); }) / 2000);

  for (const size_t megabytes : {8, 16, 32, 64, 1024}) {
    const double spent =
        cycles([&] { stream<<<multiprocessors * 2, 1024>>>((uint4*)buffer, megabytes << 16, 240, sink); });
    std::printf("reading %zu MB: %.0f GB/s\n", megabytes,
                multiprocessors * 2048.0 * 16 * 240 / spent * hertz / 1e9);
  }

  for (const size_t kilobytes : {16, 4096, 262144}) {
    std::vector<unsigned> order(kilobytes * 8), next(kilobytes * 256);
    std::iota(order.begin(), order.end(), 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(1));
    for (size_t i = 0; i < order.size(); ++i) next[order[i] * 32] = order[(i + 1) % order.size()] * 32;
    cudaMemcpy(buffer, next.data(), kilobytes << 10, cudaMemcpyHostToDevice);
    cudaMemset(sink, 0, 4);
    std::printf("latency in %zu KB: %.0f cycles\n", kilobytes,
                cycles([&] { chase<<<1, 1>>>(buffer, 32768, sink); }) / 32768);
  }

  const auto atomics = [&](const char* what, auto kernel, auto* data, unsigned spread, unsigned mask,
                           int repeats) {
    const double spent = cycles([&] { kernel<<<multiprocessors, 1024>>>(data, spread, mask, repeats); });
    std::printf("%s atomics, spread %u, mask %x: %.2f cycles per warp and multiprocessor\n", what, spread,
                mask, spent / 32 / repeats);
  };
  for (const auto [spread, mask] :
       {std::pair{0u, 0u}, {1u, 31u}, {1u, 255u}, {1u, 0xfffffu}, {8u, 0xfffffu}}) {
    atomics("global float", add_atomically<float, false>, (float*)buffer, spread, mask, 32);
    atomics("global int", add_atomically<unsigned, false>, buffer, spread, mask, 32);
  }
  for (const unsigned spread : {0u, 1u, 32u}) {
    atomics("shared float", add_atomically<float, true>, (float*)buffer, spread, 1023, 32);
    atomics("shared int", add_atomically<unsigned, true>, buffer, spread, 1023, 256);
  }
  std::printf(
      "mma.sync half multiply-adds per cycle and multiprocessor: %.0f\n",
      16.0 * kRepeats * 8 * 2048 / cycles([&] { tensor_rate<<<multiprocessors, 512>>>((float*)sink); }));

  std::vector<unsigned> host(16 << 20, 1);
  const double gigabytes = host.size() * sizeof(unsigned) / 1e9;
  const auto upload = [&] {
    cudaMemcpy(buffer, host.data(), host.size() * sizeof(unsigned), cudaMemcpyDefault);
  };
  std::printf("pageable copy: %.1f GB/s\n", gigabytes / seconds(upload));
  return cudaDeviceSynchronize() != cudaSuccess;
}
