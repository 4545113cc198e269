#pragma once

#include "judge/execution/gpu_runner.hpp"
#include "judge/runtime/outcome.hpp"

namespace warpgrade::judge {

// A call at a large size that takes longer than this is cut short.
inline constexpr double large_call_seconds = 3;

// Whether there is a solution to time, or a time that was recorded on this kind of GPU.
bool can_measure(const GradingContext& context, const Task& task, const Timed& timed);

// The time that the program puts down to transfers is held to the `modelled` runtime.
RuntimeOutcome measure_runtime(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                               GpuRunner& submission, const std::optional<Runtime>& modelled);

// A submission's time with no reference beside it, and so with no ratio. Each call's output is still
// verified.
RuntimeOutcome measure_alone(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                             GpuRunner& submission);

// The time of the solution, or of the vendor library, on its own.
double measure_trusted_ms(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                          bool vendor);

}  // namespace warpgrade::judge
