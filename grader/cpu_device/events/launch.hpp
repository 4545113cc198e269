#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <string>
#include <vector>

#include <span>
#include "cpu_device/client/case.hpp"
#include "cpu_device/ir/kernel.hpp"
#include "cpu_device/memory/device_memory.hpp"

namespace warpgrade::cpu_device {

class Footprint;

using Dim3 = std::array<u32, 3>;

inline Dim3 coordinates_of(u64 linear, const Dim3& extent) {
  return {static_cast<u32>(linear % extent[0]), static_cast<u32>(linear / extent[0] % extent[1]),
          static_cast<u32>(linear / extent[0] / extent[1])};
}

// Those that cudaDeviceSetLimit changes.
struct DeviceLimits {
  u64 stack_bytes = 1024;
  u64 heap_bytes = 8 << 20;
};

// A launch that is within the target's limits.
struct Launch {
  const Kernel* kernel = nullptr;
  Dim3 grid{};
  Dim3 block{};
  u32 dynamic_shared_bytes = 0;
  std::vector<std::byte> parameters;  // Kernel::parameter_bytes of them.
  u64 grid_workspace = 0;             // Of a cooperative launch: the address of 8 zeroed bytes.
  u64 stream = 0;

  u64 blocks() const { return u64{grid[0]} * grid[1] * grid[2]; }
  u32 threads() const { return block[0] * block[1] * block[2]; }
  u32 warps() const { return (threads() + warp_size - 1) / warp_size; }
  u64 most_resident_blocks(const Target& target) const {
    return u64{target.multiprocessors} * residency_of(target.multiprocessor(), {threads()}).blocks;
  }
};

// What a case's options leave for one launch, after those before it.
struct BlockChoice {
  u64 seed = 0;
  std::optional<Sampling> sampling;
  u64 blocks_with_traffic = ~u64{0};  // Where all blocks run, about this many have their traffic counted.
};

struct LaunchEnvironment {
  DeviceMemory& memory;
  const Target& target;
  const CaseOptions& options;
  u64 instruction_budget;  // What the case has left.
  unsigned host_threads;
  // When other streams use some of its allocations: their addresses, and where to note the accesses.
  std::vector<u64> shared_with_streams{};
  Footprint* footprint = nullptr;
  BlockChoice choice{};
  DeviceLimits limits{};
  std::atomic<float>* progress = nullptr;  // Is told which share of the blocks has been started.
  std::span<const std::string> staff_files{};
};

// Why a launch ended early. Any fault loses the context, as on a GPU.
enum class Fault : u8 {
  none,
  illegal_address,
  misaligned,
  assertion,
  trap,
  timeout,
  unsupported,
  error_found
};

}  // namespace warpgrade::cpu_device
