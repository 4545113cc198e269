// Comes before every file that is built.
#pragma once

// CUB and Thrust would otherwise use whichever NVTX they find, and ours is only a stand-in.
#define NVTX_DISABLE

// CUDA 13 dropped these names, which older course material still teaches.
#define cudaThreadSynchronize cudaDeviceSynchronize
#define cudaThreadExit cudaDeviceReset
#define cudaThreadSetLimit cudaDeviceSetLimit
#define cudaThreadGetLimit cudaDeviceGetLimit
#define cudaThreadSetCacheConfig cudaDeviceSetCacheConfig
#define cudaThreadGetCacheConfig cudaDeviceGetCacheConfig

#if CUDART_VERSION >= 13000

// These took a device's number until CUDA 13. As templates, they give way to a file's own versions.
template <typename = void>
cudaMemLocation warpgrade_location(int device) {
  return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
          device == cudaCpuDeviceId ? 0 : device};
}
template <typename = void>
cudaError_t cudaMemPrefetchAsync(const void* memory, size_t bytes, int device,
                                 cudaStream_t stream = nullptr) {
  return cudaMemPrefetchAsync(memory, bytes, warpgrade_location(device), 0, stream);
}
template <typename = void>
cudaError_t cudaMemAdvise(const void* memory, size_t bytes, cudaMemoryAdvise advice, int device) {
  return cudaMemAdvise(memory, bytes, advice, warpgrade_location(device));
}

// Only for files that name one of these members, since a driver is slow to tell its clocks.
#ifdef WARPGRADE_DROPPED_PROPERTIES
struct warpgrade_cudaDeviceProp : cudaDeviceProp {
  int clockRate, memoryClockRate, deviceOverlap, kernelExecTimeoutEnabled, computeMode, maxTexture1DLinear,
      singleToDoublePrecisionPerfRatio, cooperativeMultiDeviceLaunch;
};
inline cudaError_t cudaGetDeviceProperties(warpgrade_cudaDeviceProp* all, int device) {
  const cudaError_t error = cudaGetDeviceProperties(static_cast<cudaDeviceProp*>(all), device);
  if (error != cudaSuccess) return error;
  cudaDeviceGetAttribute(&all->clockRate, cudaDevAttrClockRate, device);
  cudaDeviceGetAttribute(&all->memoryClockRate, cudaDevAttrMemoryClockRate, device);
  cudaDeviceGetAttribute(&all->deviceOverlap, cudaDevAttrGpuOverlap, device);
  cudaDeviceGetAttribute(&all->kernelExecTimeoutEnabled, cudaDevAttrKernelExecTimeout, device);
  cudaDeviceGetAttribute(&all->computeMode, cudaDevAttrComputeMode, device);
  cudaDeviceGetAttribute(&all->maxTexture1DLinear, cudaDevAttrMaxTexture1DLinearWidth, device);
  cudaDeviceGetAttribute(&all->singleToDoublePrecisionPerfRatio, cudaDevAttrSingleToDoublePrecisionPerfRatio,
                         device);
  all->cooperativeMultiDeviceLaunch = 0;
  return cudaSuccess;
}
#define cudaDeviceProp warpgrade_cudaDeviceProp
#endif

#endif
