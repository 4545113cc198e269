#pragma once

#include "cpu_device/client/case.hpp"

namespace warpgrade::cpu_device {

// The device executes the student's PTX, so the judge takes no index, divisor or enumerator from it on trust.
// These throw a GraderError.
void validate(const CaseRecord& record);
void validate(const HostActivity& activity);

}  // namespace warpgrade::cpu_device
