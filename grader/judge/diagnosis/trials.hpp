#pragma once

#include "judge/context/deadline.hpp"
#include "judge/execution/cpu_checker.hpp"

namespace warpgrade::judge {

// Thrown when the time for explaining is up, or a trial call hangs.
struct OutOfTrials {};

// Extra calls of a program that has failed. They have processes of their own, and no part in the grade.
class Trials {
 public:
  Trials(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build,
         const Case& like);

  const Oracle& oracle() const { return oracle_; }
  void check_time() const;
  // Each `draw` gives other values.
  Inputs inputs_at(const Scalars& scalars, int draw = 0) const;
  SourceLocation line_of(const cpu_device::LaunchRequest& launch) const;
  CheckedCall check(const Scalars& scalars);
  // Without checks. What was never written, or lies out of bounds, reads as an ordinary number, which hides
  // no other term of a sum. Null if the call did not return.
  std::optional<CallResult> run(const Inputs& inputs, bool count_traffic = false);

 private:
  CpuCall terms_for(const Scalars& scalars) const;

  const GradingContext& context_;
  const Oracle& oracle_;
  const toolchain::Build& build_;
  const Case& like_;
  Clock::time_point start_ = Clock::now();
  double waits_before_;  // Of this thread for a core, in seconds.
  CpuRunner strict_;
  CpuRunner forgiving_;
};

}  // namespace warpgrade::judge
