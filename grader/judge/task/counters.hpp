#pragma once

#include "cpu_device/client/profile.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// What a rule may measure, summed over one call's launches.
Scalars counters_of(const std::vector<cpu_device::LaunchProfile>& launches);

// Whether a rule of the task names a counter that takes CaseOptions::count_traffic.
bool rules_need_traffic(const Task& task);

}  // namespace warpgrade::judge
