#pragma once

#include "cpu_device/exec/services.hpp"

namespace warpgrade::cpu_device {

// Sees every memory request of a case that counts traffic, before its addresses are checked.
void observe_traffic(Warp& warp, const Op& op, const Request& request);

}  // namespace warpgrade::cpu_device
