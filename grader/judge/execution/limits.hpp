#pragma once

#include "judge/execution/cpu_runner.hpp"

// What one call on the CPU device may take before it is a `timeout`.
namespace warpgrade::judge {

// For host code that only moves the buffers about.
double host_seconds_at(const Assignment& assignment, const Task& task, const Scalars& scalars);

// `earlier_timeouts` in the same task shrink the limits, or a program that always hangs would take them all.
CpuCall limits_of_case(const Assignment& assignment, const Task& task, const Scalars& scalars,
                       int earlier_timeouts);
// For a larger size of a case that took `instructions` at `small`.
CpuCall limits_of_large_case(const Assignment& assignment, const Task& task, const Scalars& scalars,
                             int earlier_timeouts, const Scalars& small, std::uint64_t instructions);
double host_share_after(int timeouts);

// Whether a kernel's first error settles a call, since the task forgives none that a kernel can have.
bool first_error_decides(const Task& task);

}  // namespace warpgrade::judge
