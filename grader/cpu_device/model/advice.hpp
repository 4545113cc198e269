#pragma once

#include <vector>

#include "common/finding.hpp"
#include "cpu_device/model/estimate.hpp"

namespace warpgrade::model {

// What would make the call faster, largest gain first. The gain of a cure is the difference between the
// prediction and one for the counters that the cure would leave.
std::vector<Finding> advise(const Gpu& gpu, const Call& call);

}  // namespace warpgrade::model
