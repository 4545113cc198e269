// The state that a program can set and reset: the device's settings, and the thread's last error.

#include "cpu_device/runtime/error_text.hpp"
#include "cpu_device/runtime/host_memory.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

// But for the limits on stack and heap, they are kept only to be read back.
struct Settings {
  std::array<std::size_t, cudaLimitPersistingL2CacheSize + 1> limits{1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};
  unsigned flags = cudaDeviceMapHost;
  cudaFuncCache cache = cudaFuncCachePreferNone;
};
Settings settings;

cudaError_t require_limit(const char* function, cudaLimit limit) {
  return limit < settings.limits.size() ? cudaSuccess
                                        : refuse(function, cudaErrorInvalidValue, "there is no such limit");
}

}  // namespace

extern "C" {

cudaError_t cudaGetLastError() { return std::exchange(last_error(), cudaSuccess); }
cudaError_t cudaPeekAtLastError() { return last_error(); }
const char* cudaGetErrorName(cudaError_t error) { return text_of_error(error).name; }
const char* cudaGetErrorString(cudaError_t error) { return text_of_error(error).description; }

cudaError_t cudaSetDeviceFlags(unsigned flags) {
  if (flags > cudaDeviceMask) return refuse(__func__, cudaErrorInvalidValue, "there is no such flag");
  settings.flags = flags | cudaDeviceMapHost;
  return cudaSuccess;
}
cudaError_t cudaGetDeviceFlags(unsigned* flags) { return give(flags, __func__, settings.flags); }

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value) {
  const cudaError_t error = require_limit(__func__, limit);
  if (error != cudaSuccess) return error;
  settings.limits[limit] = value;
  return ask(__func__, Call::set_limits,
             {settings.limits[cudaLimitStackSize], settings.limits[cudaLimitMallocHeapSize]})
      .error;
}
cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit) {
  const cudaError_t error = require_limit(__func__, limit);
  return error != cudaSuccess ? error : give(value, __func__, settings.limits[limit]);
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache) {
  settings.cache = cache;
  return cudaSuccess;
}
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache) { return give(cache, __func__, settings.cache); }

cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig) { return cudaSuccess; }
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks) {
  return give(banks, __func__, cudaSharedMemBankSizeFourByte);
}
cudaError_t cudaCtxResetPersistingL2Cache() { return cudaSuccess; }
cudaError_t cudaProfilerStart() { return cudaSuccess; }
cudaError_t cudaProfilerStop() { return cudaSuccess; }

cudaError_t cudaDeviceReset() {
  const cudaError_t error = ask(__func__, Call::reset, {}).error;
  if (error == cudaSuccess) forget_host_memory();
  settings = {};
  return error;
}

}  // extern "C"
}  // namespace warpgrade::cpu_device::runtime
