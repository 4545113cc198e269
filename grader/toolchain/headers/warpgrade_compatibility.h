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
