// The source lines at which a profiled call did a kind of work, the busiest first.
#pragma once

#include <functional>
#include <vector>

#include "judge/diagnosis/trials.hpp"

namespace warpgrade::judge {

std::vector<SourceLocation> lines_with(
    const cpu_device::CaseRecord& record,
    const std::function<bool(const cpu_device::InstructionProfile&)>& suits);

// The loads from the argument's copy on the device, or the stores to it.
std::vector<SourceLocation> lines_touching(const cpu_device::CaseRecord& record, const Argument& argument,
                                           bool reads);

std::vector<SourceLocation> lines_of_the_sum(const cpu_device::CaseRecord& record, const Argument& output);

// The conversions from floating point to an integer.
std::vector<SourceLocation> lines_rounding(const cpu_device::CaseRecord& record);

// The products and quotients that are not the terms of the sum.
std::vector<SourceLocation> lines_scaling(const cpu_device::CaseRecord& record, const Argument& output);
// The loads of the kernel that multiplies, if the one with the line `load` has no loop.
std::vector<SourceLocation> lines_summing_elsewhere(const cpu_device::CaseRecord& record,
                                                    const SourceLocation& load);

}  // namespace warpgrade::judge
