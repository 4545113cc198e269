#pragma once

#include "cpu_device/counters/launch_counters.hpp"
#include "cpu_device/ir/kernel.hpp"

namespace warpgrade::cpu_device {

// Per thread, with a tile spread evenly over the warp.
u32 moved_bytes(const Instruction& instruction);

// What the rules of a task are judged on.
Work work_of(const Kernel& kernel, const LaunchCounters& counters);

}  // namespace warpgrade::cpu_device
