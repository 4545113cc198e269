// Keeps allocation and transfers out of a call's time, without hiding any other work behind them, and
// holds allocations to the function's allowance.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "cpu_device/runtime/hooks.hpp"
#include "harness/allowance.hpp"
#include "harness/meter.hpp"

namespace warpgrade::harness {
namespace {

// Pinned or managed memory: a host copy to or from it is one half of a transfer.
struct Staging {
  const char* begin = nullptr;
  std::size_t bytes = 0;
  bool managed = false;
  bool on_device = false;
};

std::mutex transfer_mutex;
std::array<Staging, 64> stagings;
thread_local bool transferring = false;

// The device is drained before the transfer, on the student's time, and after it, on ours.
template <typename Transfer>
auto metered(Transfer transfer) {
  if (!meter.running || transferring) return transfer();
  const std::scoped_lock lock(transfer_mutex);
  transferring = true;
  const std::int64_t arrived = nanoseconds();
  cudaDeviceSynchronize();
  const std::int64_t drained = nanoseconds();
  const auto result = transfer();
  cudaDeviceSynchronize();
  // Asking an idle device is our cost, and would add up over a copy made row by row.
  constexpr std::int64_t idle_answer_ns = 5000;
  meter.transfer_ns += nanoseconds() - (drained - arrived < idle_answer_ns ? arrived : drained);
  transferring = false;
  return result;
}

Staging* staging_at(const void* address) {
  auto* found = std::ranges::find_if(stagings, [&](const Staging& staging) {
    return address >= staging.begin && address < staging.begin + staging.bytes;
  });
  return found == stagings.end() ? nullptr : found;
}

cudaError_t remember(cudaError_t status, void* const* buffer, std::size_t bytes, bool managed) {
  auto* free = std::ranges::find(stagings, 0, &Staging::bytes);
  if (status == cudaSuccess && free != stagings.end()) *free = {static_cast<char*>(*buffer), bytes, managed};
  return status;
}

cudaError_t charge(cudaError_t status, void* const* buffer, std::size_t bytes) {
  if (status == cudaSuccess) allowance().add(*buffer, bytes);
  return status;
}

cudaError_t forget(cudaError_t status, const void* buffer) {
  allowance().remove(buffer);
  if (Staging* staging = staging_at(buffer)) *staging = {};
  return status;
}

void* host_copy(void* (*copy)(void*, const void*, std::size_t), void* to, const void* from,
                std::size_t bytes) {
  if (warpgrade_host_copy != nullptr) return warpgrade_host_copy(copy, to, from, bytes);
  if (!meter.running || bytes < 4096) return copy(to, from, bytes);
  Staging* staging = staging_at(to) != nullptr ? staging_at(to) : staging_at(from);
  if (staging == nullptr) return copy(to, from, bytes);
  staging->on_device = false;
  return metered([&] { return copy(to, from, bytes); });
}

cudaError_t move_to_device(const Staging& staging) {
#if CUDART_VERSION >= 13000
  return cudaMemPrefetchAsync(staging.begin, staging.bytes, {cudaMemLocationTypeDevice, 0}, 0);
#else
  return cudaMemPrefetchAsync(staging.begin, staging.bytes, 0);
#endif
}

void before_launch() {
  if (!meter.running || transferring) return;
  // Managed memory would otherwise migrate during the kernel, and count as its time.
  for (Staging& staging : stagings) {
    if (!staging.managed || staging.on_device) continue;
    staging.on_device = true;
    if (metered([&] { return move_to_device(staging); }) != cudaSuccess) cudaGetLastError();
  }
  // No launch may slip in behind another thread's transfer.
  const std::scoped_lock lock(transfer_mutex);
}

}  // namespace

#define WARPGRADE_METERED(name, parameters, arguments, result) \
  extern "C" cudaError_t __real_##name parameters;             \
  extern "C" cudaError_t __wrap_##name parameters {            \
    return metered([&] {                                       \
      const cudaError_t status = __real_##name arguments;      \
      return result;                                           \
    });                                                        \
  }

using Kind = cudaMemcpyKind;
using Stream = cudaStream_t;
using std::size_t;

// clang-format off
WARPGRADE_METERED(cudaMalloc, (void** p, size_t n), (p, allowance().admit(n)), charge(status, p, n))
WARPGRADE_METERED(cudaMallocPitch, (void** p, size_t* pitch, size_t w, size_t h),
                  (p, pitch, w, allowance().admit(w * h) == w * h ? h : (size_t{1} << 40)), charge(status, p, w * h))
WARPGRADE_METERED(cudaMallocAsync, (void** p, size_t n, Stream s), (p, allowance().admit(n), s), charge(status, p, n))
WARPGRADE_METERED(cudaMallocHost, (void** p, size_t n), (p, n), remember(status, p, n, false))
WARPGRADE_METERED(cudaHostAlloc, (void** p, size_t n, unsigned f), (p, n, f), remember(status, p, n, false))
WARPGRADE_METERED(cudaMallocManaged, (void** p, size_t n, unsigned f), (p, allowance().admit(n), f),
                  remember(charge(status, p, n), p, n, true))
WARPGRADE_METERED(cudaHostRegister, (void* p, size_t n, unsigned f), (p, n, f), status)
WARPGRADE_METERED(cudaHostUnregister, (void* p), (p), status)
WARPGRADE_METERED(cudaFree, (void* p), (p), forget(status, p))
WARPGRADE_METERED(cudaFreeAsync, (void* p, Stream s), (p, s), forget(status, p))
WARPGRADE_METERED(cudaFreeHost, (void* p), (p), forget(status, p))
WARPGRADE_METERED(cudaMemcpy, (void* to, const void* from, size_t n, Kind k), (to, from, n, k), status)
WARPGRADE_METERED(cudaMemcpyAsync, (void* to, const void* from, size_t n, Kind k, Stream s),
                  (to, from, n, k, s), status)
WARPGRADE_METERED(cudaMemcpy2D, (void* to, size_t tp, const void* from, size_t fp, size_t w, size_t h, Kind k),
                  (to, tp, from, fp, w, h, k), status)
WARPGRADE_METERED(cudaMemcpy2DAsync,
                  (void* to, size_t tp, const void* from, size_t fp, size_t w, size_t h, Kind k, Stream s),
                  (to, tp, from, fp, w, h, k, s), status)
WARPGRADE_METERED(cudaMemcpyToSymbol, (const void* to, const void* from, size_t n, size_t at, Kind k),
                  (to, from, n, at, k), status)
WARPGRADE_METERED(cudaMemcpyFromSymbol, (void* to, const void* from, size_t n, size_t at, Kind k),
                  (to, from, n, at, k), status)
WARPGRADE_METERED(cudaDeviceReset, (), (), (stagings.fill({}), allowance().clear(), status))
// clang-format on

extern "C" {
void* __real_memcpy(void* to, const void* from, size_t bytes);
void* __real_memmove(void* to, const void* from, size_t bytes);
unsigned __real___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, Stream stream);

void* __wrap_memcpy(void* to, const void* from, size_t bytes) {
  return host_copy(__real_memcpy, to, from, bytes);
}
void* __wrap_memmove(void* to, const void* from, size_t bytes) {
  return host_copy(__real_memmove, to, from, bytes);
}

unsigned __wrap___cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, Stream stream) {
  before_launch();
  return __real___cudaPushCallConfiguration(grid, block, shared_bytes, stream);
}
}

}  // namespace warpgrade::harness
