#pragma once

#include "judge/runtime/outcome.hpp"
#include "judge/runtime/timed_run.hpp"

namespace warpgrade::judge {

struct ModelledTime {
  double device_ms = 0;  // All but the host code.
  double host_ms = 0;
};

// The model's time for the task's solution with this request's seed, or the recorded one where the solution
// is absent.
ModelledTime modelled_reference(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                                const Progress& progress);

struct ModelledRun {
  TimedRun run;
  RuntimeOutcome outcome;
};

// Runs the timed size on the CPU device, and finds its runtime by the model.
ModelledRun model_runtime(const GradingContext& context, const Oracle& oracle, const Timed& timed,
                          const toolchain::Build& build, CpuChecker& checker, const Progress& progress);

}  // namespace warpgrade::judge
