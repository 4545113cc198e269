#pragma once

#include "judge/diagnosis/code.hpp"
#include "judge/execution/cpu_runner.hpp"
#include "judge/execution/staff_lines.hpp"
#include "judge/values/comparison.hpp"

namespace warpgrade::judge {

struct CheckedCall {
  CallResult call;
  Comparison comparison;
  std::vector<Finding> tolerated;  // Errors that cost only a share, taken out of the call's findings.

  bool is_right() const { return !has_error(call.record.findings) && !has_error(comparison.findings); }
};

// Calls one program on the CPU device, and compares its results with the oracle's.
class CpuChecker {
 public:
  CpuChecker(const GradingContext& context, const Oracle& oracle, const toolchain::Build& build)
      : context_(context),
        oracle_(oracle),
        build_(build),
        target_(context.assignment.target),
        staff_lines_(context, oracle.task()) {}

  // Also adds the causes of what went wrong.
  CheckedCall check(const Inputs& inputs, const CpuCall& setup);
  // For a sample, whose results mean nothing.
  CallResult call_unchecked(const Inputs& inputs, const CpuCall& setup);
  // Frees the device's memory. The next call starts new processes, with that many multiprocessors.
  void restart(std::optional<std::uint32_t> multiprocessors = {});

  // The program is right only if fresh memory holds zeros, and the assignment lets it count on that.
  bool needs_zeroed_memory() const { return zeroes_memory_; }

 private:
  CheckedCall check_once(const Inputs& inputs, const CpuCall& setup);
  CheckedCall check_with_allowances(const Inputs& inputs, const CpuCall& setup);

  const GradingContext& context_;
  const Oracle& oracle_;
  const toolchain::Build& build_;
  cpu_device::Target target_;
  StaffLines staff_lines_;
  bool zeroes_memory_ = false;
  std::optional<CpuRunner> runner_;
  std::optional<Code> code_;  // Is read at the first finding.
};

}  // namespace warpgrade::judge
