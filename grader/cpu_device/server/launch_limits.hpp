#pragma once

#include "cpu_device/server/context.hpp"

// What the target can hold, by the rules of CUDA's occupancy calculator.
namespace warpgrade::cpu_device {

u64 most_threads_per_block(const LoadedKernel& kernel);
u64 most_dynamic_shared_bytes(const LoadedKernel& kernel);
u64 resident_blocks(const Target& target, const LoadedKernel& kernel, u64 threads, u64 dynamic_shared_bytes);

// Throws a Refusal for a launch that CUDA would refuse.
void require_launchable(const Target& target, const LoadedKernel& kernel, const Launch& launch,
                        u64 dynamic_shared_bytes, bool cooperative);

}  // namespace warpgrade::cpu_device
