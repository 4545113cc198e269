#pragma once

#include "cpu_device/client/profile.hpp"
#include "judge/task/task.hpp"

namespace warpgrade::judge {

// A finding for the first of the rules of each kind that one call's launches break.
std::vector<Finding> broken_rules(const std::vector<Rule>& rules, const Scalars& scalars,
                                  const std::vector<cpu_device::LaunchProfile>& launches);

}  // namespace warpgrade::judge
