#pragma once

#include "cpu_device/server/context.hpp"

namespace warpgrade::cpu_device {

// Carries out a call, and turns what goes wrong into a finding and a status.
Status answer(Context& context, Exchange& call);

// What the device lacks, and what the machine denies it, leaves the points open.
void catch_device_failures(Context& context, const std::vector<u64>& stack,
                           const std::function<void()>& work);

}  // namespace warpgrade::cpu_device
