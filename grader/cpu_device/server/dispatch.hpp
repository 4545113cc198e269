#pragma once

#include "cpu_device/server/session.hpp"

namespace warpgrade::cpu_device {

// Carries out a call, and turns what goes wrong into a finding and a status.
Status answer(Session& session, Exchange& call);

// What the device lacks, and what the machine denies it, leaves the points open.
void blaming_ourselves(Session& session, const std::vector<u64>& stack, const std::function<void()>& work);

}  // namespace warpgrade::cpu_device
