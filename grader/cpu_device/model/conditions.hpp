#pragma once

#include <vector>

#include "cpu_device/model/caches.hpp"
#include "toolchain/toolchain.hpp"

namespace warpgrade::model {

// What a launch's time depends on, beside its own counts.
struct Conditions {
  toolchain::KernelResources resources;
  L2Contents in_l2;
  // On the latency of the main loads, where the machine code waits for them more or less often than the PTX.
  double wait_factor = 1;
  // Cycles of instruction issue that the machine code adds to each request of those loads.
  double extra_issue_per_load = 0;
};

// For each of these launches, which follow one another.
std::vector<Conditions> conditions_of(const Gpu& gpu, const std::vector<LaunchProfile>& launches,
                                      const toolchain::Kernels& kernels);

// The loads from global memory into registers that run most often, as indices into the launch's instructions.
std::vector<std::size_t> main_loads(const LaunchProfile& launch);

}  // namespace warpgrade::model
