#pragma once

#include "cpu_device/exec/warp.hpp"

namespace warpgrade::cpu_device {

Mask lanes_using(const Warp& warp, const UseCondition& condition, Mask lanes);

// Of these lanes at an access, those that do not merely load a value and drop it.
[[gnu::always_inline]] inline Mask lanes_that_count(const Warp& warp, const Instruction& access, Mask lanes) {
  return access.use_condition ? lanes_using(warp, *access.use_condition, lanes) : lanes;
}

}  // namespace warpgrade::cpu_device
