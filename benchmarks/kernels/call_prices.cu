// Measures the calls, the printf keys and the yardstick of a GPU data file (grader/cpu_device/model/gpus/).
// They go to standard error. Standard output is what the kernels print, which the judge would read from a
// pipe.
//
//   nvcc -std=c++20 -O2 -arch=native -I../../grader call_prices.cu ../../grader/judge/runtime/host_speed.cpp
//   ./a.out | cat > /dev/null

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <vector>

#include "judge/runtime/host_speed.hpp"

using Clock = std::chrono::steady_clock;

template <typename Call>
double microseconds(Call call) {
  const auto start = Clock::now();
  call();
  return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
}

double median(std::vector<double> samples) {
  std::sort(samples.begin(), samples.end());
  return samples[samples.size() / 2];
}

// The median times of a call and of the one that undoes it.
template <typename Do, typename Undo>
void price(const char* name, size_t bytes, Do call, Undo undo) {
  std::vector<double> doing, undoing;
  for (int i = 0; i < 9; ++i) {
    cudaDeviceSynchronize();
    doing.push_back(microseconds(call));
    undoing.push_back(microseconds(undo));
  }
  std::fprintf(stderr, "%-32s %9zu KiB %10.1f us, undone in %10.1f us\n", name, bytes >> 10, median(doing),
               median(undoing));
}

template <typename Do>
void price(const char* name, size_t bytes, Do call) {
  price(name, bytes, call, [] {});
}

__global__ void nothing() {}

__global__ void touch(char* data, size_t bytes) {
  const size_t at = (size_t(blockIdx.x) * blockDim.x + threadIdx.x) * 16;
  if (at < bytes) data[at] = 1;
}

__global__ void print(unsigned lanes) {
  if (threadIdx.x % 32 < lanes) printf("%d %d\n", blockIdx.x, threadIdx.x);
}

void price_memory(size_t bytes, char* on_device) {
  void* buffer = nullptr;
  std::vector<char> pageable(bytes, 1);
  const auto use = [&] {
    touch<<<bytes / 4096, 256>>>(static_cast<char*>(buffer), bytes);
    cudaDeviceSynchronize();
  };
  const auto free = [&] { cudaFree(buffer); };
  price(
      "cudaMalloc", bytes, [&] { cudaMalloc(&buffer, bytes); }, free);
  price(
      "cudaMallocHost", bytes, [&] { cudaMallocHost(&buffer, bytes); }, [&] { cudaFreeHost(buffer); });
  price(
      "cudaMallocManaged, first use", bytes, [&] { cudaMallocManaged(&buffer, bytes), use(); }, free);
  price(
      "cudaMallocAsync", bytes, [&] { cudaMallocAsync(&buffer, bytes, 0); },
      [&] { cudaFreeAsync(buffer, 0), cudaDeviceSynchronize(); });
  price(
      "cudaHostRegister", bytes, [&] { cudaHostRegister(pageable.data(), bytes, 0); },
      [&] { cudaHostUnregister(pageable.data()); });
  const auto copy_both_ways = [&](const char* name, void* host) {
    price(
        name, bytes, [&] { cudaMemcpy(on_device, host, bytes, cudaMemcpyDefault), cudaDeviceSynchronize(); },
        [&] { cudaMemcpy(host, on_device, bytes, cudaMemcpyDefault); });
  };
  copy_both_ways("cudaMemcpy, pageable", pageable.data());
  cudaMallocHost(&buffer, bytes);
  copy_both_ways("cudaMemcpy, pinned", buffer);
  cudaFreeHost(buffer);
}

int main() {
  std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);  // As in the harness.
  std::fprintf(stderr, "host yardstick: %.2f ms\n", warpgrade::judge::host_speed().yardstick_ms);
  char* on_device = nullptr;
  cudaMalloc(&on_device, 256 << 20);
  for (const size_t kibibytes : {4, 512, 4096, 16384, 65536}) price_memory(kibibytes << 10, on_device);

  cudaStream_t stream;
  cudaEvent_t event;
  cudaDeviceProp properties;
  size_t bytes = 0;
  price(
      "cudaStreamCreate", 0, [&] { cudaStreamCreate(&stream); }, [&] { cudaStreamDestroy(stream); });
  price(
      "cudaEventCreate", 0, [&] { cudaEventCreate(&event); }, [&] { cudaEventDestroy(event); });
  price("cudaGetDeviceProperties", 0, [&] { cudaGetDeviceProperties(&properties, 0); });
  price("cudaMemGetInfo", 0, [&] { cudaMemGetInfo(&bytes, &bytes); });
  const auto hundred = [](const char* name, auto call) {
    price(name, 0, [&] {
      for (int i = 0; i < 100; ++i) call();
      cudaDeviceSynchronize();
    });
  };
  hundred("100 launches", [] { nothing<<<1, 1>>>(); });
  hundred("100 launches, each waited for", [] { nothing<<<1, 1>>>(), cudaDeviceSynchronize(); });
  hundred("100 cudaMemset", [&] { cudaMemset(on_device, 0, 64); });
  hundred("100 cudaMemcpy on the device",
          [&] { cudaMemcpy(on_device, on_device + 64, 64, cudaMemcpyDefault); });

  for (const unsigned lanes : {1, 32}) {
    for (const unsigned warps : {1, 16, 256, 4096, 32768, 131072}) {
      if (lanes * warps > 131072) break;  // Past a full buffer, it takes minutes.
      const double time =
          median({microseconds([&] { print<<<warps, 32>>>(lanes), cudaDeviceSynchronize(); }),
                  microseconds([&] { print<<<warps, 32>>>(lanes), cudaDeviceSynchronize(); }),
                  microseconds([&] { print<<<warps, 32>>>(lanes), cudaDeviceSynchronize(); })});
      std::fprintf(stderr, "printf from %2u lanes of %6u warps: %10.1f us\n", lanes, warps, time);
    }
  }
  return cudaDeviceSynchronize() != cudaSuccess;
}
