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

// The same in the program for the CPU device, whose stand-in runtime takes them.
inline constexpr auto calls_metered_on_cpu =
    std::to_array<const char*>({"memcpy", "memmove", "nanosleep", "usleep", "sleep"});

}  // namespace warpgrade::harness
