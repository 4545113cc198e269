#pragma once

#include <array>

namespace warpgrade::harness {

// The linker sends calls of these to metered_calls.cpp, with --wrap=NAME.
inline constexpr auto metered_calls = std::to_array<const char*>({"cudaMalloc",
                                                                  "cudaMallocPitch",
                                                                  "cudaMallocAsync",
                                                                  "cudaMallocHost",
                                                                  "cudaHostAlloc",
                                                                  "cudaMallocManaged",
                                                                  "cudaHostRegister",
                                                                  "cudaHostUnregister",
                                                                  "cudaFree",
                                                                  "cudaFreeAsync",
                                                                  "cudaFreeHost",
                                                                  "cudaMemcpy",
                                                                  "cudaMemcpyAsync",
                                                                  "cudaMemcpy2D",
                                                                  "cudaMemcpy2DAsync",
                                                                  "cudaMemcpyToSymbol",
                                                                  "cudaMemcpyFromSymbol",
                                                                  "cudaDeviceReset",
                                                                  "memcpy",
                                                                  "memmove",
                                                                  "__cudaPushCallConfiguration"});

}  // namespace warpgrade::harness
