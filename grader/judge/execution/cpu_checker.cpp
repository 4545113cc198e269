#include "judge/execution/cpu_checker.hpp"

#include <algorithm>
#include <iterator>

#include "judge/diagnosis/causes.hpp"
#include "judge/diagnosis/rewording.hpp"
#include "judge/execution/assessment.hpp"

namespace warpgrade::judge {

CallResult CpuChecker::call_unchecked(const Inputs& inputs, const CpuCall& setup) {
  if (!runner_) runner_.emplace(context_, oracle_.task(), build_, target_, zeros_if(zeroes_memory_));
  return runner_->call(inputs, setup);
}

void CpuChecker::restart(std::optional<std::uint32_t> multiprocessors) {
  runner_.reset();
  target_.multiprocessors = multiprocessors.value_or(context_.assignment.target.multiprocessors);
}

CheckedCall CpuChecker::check_once(const Inputs& inputs, const CpuCall& setup) {
  CheckedCall checked{.call = call_unchecked(inputs, setup)};
  staff_lines_.find_blame(checked.call, inputs, setup, target_);
  checked.comparison = assess(context_, oracle_, inputs, checked.call);
  return checked;
}

CheckedCall CpuChecker::check(const Inputs& inputs, const CpuCall& setup) {
  CheckedCall checked = check_with_allowances(inputs, setup);
  if (!code_ && !(checked.is_right() && checked.call.record.findings.empty())) code_.emplace(build_.texts);
  if (code_) {
    if (!checked.is_right()) add_causes(oracle_.task(), inputs.scalars, *code_, checked);
    reword_findings(oracle_.task(), inputs.scalars, *code_, checked.call.record);
    context_.compiler.locate(build_, checked.call.record.findings);
  }
  return checked;
}

// Only poison shows an uninitialised read, and only zeros make it harmless, so it takes a call with each.
CheckedCall CpuChecker::check_with_allowances(const Inputs& inputs, const CpuCall& setup) {
  constexpr FindingKind unset = FindingKind::uninitialized_read;
  CheckedCall poisoned = check_once(inputs, setup);
  const std::vector<Finding>& findings = poisoned.call.record.findings;
  if (poisoned.is_right() || zeroes_memory_ || !oracle_.task().policy.advice.contains(unset) ||
      !has_kind(findings, unset))
    return poisoned;
  runner_.reset();
  zeroes_memory_ = true;
  CheckedCall zeroed = check_once(inputs, setup);
  std::ranges::copy_if(findings, std::back_inserter(zeroed.call.record.findings),
                       [](const Finding& it) { return it.kind == unset; });
  if (!zeroed.is_right()) {
    runner_.reset();
    zeroes_memory_ = false;
  }
  return zeroed;
}

}  // namespace warpgrade::judge
