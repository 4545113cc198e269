// What the one device is and has.
#include <cstdio>

#include "cpu_device/hardware/occupancy.hpp"
#include "cpu_device/runtime/channel.hpp"

namespace warpgrade::cpu_device::runtime {
namespace {

// Where the target says nothing, the figures are those of an A100.
constexpr int clock_khz = 1'410'000;
constexpr int memory_clock_khz = 1'215'000;

cudaDeviceProp target_properties() {
  const auto [architecture, memory, multiprocessors, most_shared, free_memory, warps] =
      ask("cudaGetDeviceProperties", Call::describe_device, {}).values;
  cudaDeviceProp p{};
  std::snprintf(p.name, sizeof p.name, "warpgrade CPU device");
  p.major = static_cast<int>(architecture / 10);
  p.minor = static_cast<int>(architecture % 10);
  p.totalGlobalMem = memory;
  p.multiProcessorCount = static_cast<int>(multiprocessors);
  p.sharedMemPerBlock = 48 << 10;
  p.sharedMemPerBlockOptin = most_shared;
  p.reservedSharedMemPerBlock = shared_bytes_for_driver;
  p.sharedMemPerMultiprocessor = most_shared + p.reservedSharedMemPerBlock;
  p.regsPerBlock = p.regsPerMultiprocessor = 65536;
  p.warpSize = 32;
  p.maxThreadsPerMultiProcessor = static_cast<int>(warps) * p.warpSize;
  p.maxBlocksPerMultiProcessor =
      static_cast<int>(multiprocessor_of(static_cast<int>(architecture), most_shared).blocks);
  p.maxThreadsPerBlock = p.maxThreadsDim[0] = p.maxThreadsDim[1] = 1024;
  p.maxThreadsDim[2] = 64;
  p.memPitch = p.maxGridSize[0] = INT32_MAX;
  p.maxGridSize[1] = p.maxGridSize[2] = 65535;
  p.totalConstMem = 64 << 10;
  p.textureAlignment = 512;
  p.texturePitchAlignment = 32;
  p.l2CacheSize = 40 << 20;
  p.persistingL2CacheMaxSize = 30 << 20;
  p.accessPolicyMaxWindowSize = 128 << 20;
  p.memoryBusWidth = 5120;
  p.asyncEngineCount = 3;
  p.canMapHostMemory = p.concurrentKernels = p.unifiedAddressing = p.managedMemory = 1;
  p.concurrentManagedAccess = p.cooperativeLaunch = p.streamPrioritiesSupported = p.memoryPoolsSupported = 1;
  p.globalL1CacheSupported = p.localL1CacheSupported = p.computePreemptionSupported = 1;
  p.hostRegisterSupported = p.canUseHostPointerForRegisteredMem = 1;
#if CUDART_VERSION < 13000
  p.clockRate = clock_khz;
  p.memoryClockRate = memory_clock_khz;
  p.deviceOverlap = 1;
#endif
  return p;
}

const cudaDeviceProp& properties() {
  static const cudaDeviceProp known = target_properties();
  return known;
}

// Zero, for all else, says that the device lacks the feature.
std::size_t attribute_value(cudaDeviceAttr attribute) {
  const cudaDeviceProp& p = properties();
  switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock: return p.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ: return p.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ: return p.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlock: return p.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return p.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return p.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return p.reservedSharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return p.totalConstMem;
    case cudaDevAttrWarpSize: return p.warpSize;
    case cudaDevAttrMaxPitch: return p.memPitch;
    case cudaDevAttrMaxRegistersPerBlock: return p.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return p.regsPerMultiprocessor;
    case cudaDevAttrClockRate: return clock_khz;
    case cudaDevAttrMemoryClockRate: return memory_clock_khz;
    case cudaDevAttrGlobalMemoryBusWidth: return p.memoryBusWidth;
    case cudaDevAttrL2CacheSize: return p.l2CacheSize;
    case cudaDevAttrMaxPersistingL2CacheSize: return p.persistingL2CacheMaxSize;
    case cudaDevAttrMaxAccessPolicyWindowSize: return p.accessPolicyMaxWindowSize;
    case cudaDevAttrTextureAlignment: return p.textureAlignment;
    case cudaDevAttrTexturePitchAlignment: return p.texturePitchAlignment;
    case cudaDevAttrMultiProcessorCount: return p.multiProcessorCount;
    case cudaDevAttrMaxThreadsPerMultiProcessor: return p.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return p.maxBlocksPerMultiProcessor;
    case cudaDevAttrComputeCapabilityMajor: return p.major;
    case cudaDevAttrComputeCapabilityMinor: return p.minor;
    case cudaDevAttrAsyncEngineCount: return p.asyncEngineCount;
    case cudaDevAttrSingleToDoublePrecisionPerfRatio: return 2;
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrUnifiedAddressing:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrCooperativeLaunch:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrGlobalL1CacheSupported:
    case cudaDevAttrLocalL1CacheSupported:
    case cudaDevAttrComputePreemptionSupported:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrCanUseHostPointerForRegisteredMem: return 1;
    default: return 0;
  }
}

cudaError_t require_device(const char* function, int device) {
  return device == 0 ? cudaSuccess
                     : refuse(function, cudaErrorInvalidDevice, "the only device has the number 0");
}

}  // namespace

extern "C" {

cudaError_t cudaDriverGetVersion(int* version) { return give(version, __func__, CUDART_VERSION); }
cudaError_t cudaRuntimeGetVersion(int* version) { return give(version, __func__, CUDART_VERSION); }

cudaError_t cudaGetDeviceCount(int* count) { return give(count, __func__, 1); }
cudaError_t cudaGetDevice(int* device) { return give(device, __func__, 0); }
cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*) { return give(device, __func__, 0); }
cudaError_t cudaSetDevice(int device) { return require_device(__func__, device); }
cudaError_t cudaInitDevice(int device, unsigned, unsigned) { return require_device(__func__, device); }

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* known, int device) {
  constexpr const char* function = "cudaGetDeviceProperties";  // CUDA 12 renames the function.
  return device != 0 ? require_device(function, device) : give(known, function, properties());
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  if (device != 0) return require_device(__func__, device);
  if (attribute == 0 || attribute >= cudaDevAttrMax) {
    return refuse(__func__, cudaErrorInvalidValue, "there is no such attribute");
  }
  return give(value, __func__, attribute_value(attribute));
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int device, int peer) {
  return (device | peer) != 0 ? require_device(__func__, device | peer) : give(can, __func__, 0);
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  const Result result = ask(__func__, Call::describe_device, {});
  if (total_bytes != nullptr) *total_bytes = result.values[1];
  if (free_bytes != nullptr) *free_bytes = result.values[4];
  return result.error;
}

}  // extern "C"

}  // namespace warpgrade::cpu_device::runtime
