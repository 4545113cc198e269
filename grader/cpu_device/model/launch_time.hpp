#pragma once

#include <functional>

#include "cpu_device/model/conditions.hpp"
#include "cpu_device/model/cost.hpp"
#include "cpu_device/model/gpu.hpp"
#include "cpu_device/model/occupancy.hpp"
#include "cpu_device/model/vocabulary.hpp"

namespace warpgrade::model {

// One launch of a kernel, in cycles of its busiest multiprocessor.
struct LaunchTime {
  Occupancy occupancy;
  double cycles = 0;
  double saturated_cycles = 0;  // If all multiprocessors had an equal part of the work, and never waited.
  Demand busy;
  double dram_bytes = 0;  // Of the whole launch.
};

// A factor on an instruction's costs.
using Weight = std::function<double(const InstructionProfile&)>;

// The profile must hold at least one executed block.
LaunchTime launch_time(const Gpu& gpu, const LaunchProfile& launch, const Conditions& conditions,
                       const Weight& weight = {});

}  // namespace warpgrade::model
