// A minimal toolkit lacks this header. No profiler is attached, so its calls do nothing.
#pragma once

#include <driver_types.h>

inline cudaError_t cudaProfilerStart() { return cudaSuccess; }
inline cudaError_t cudaProfilerStop() { return cudaSuccess; }
