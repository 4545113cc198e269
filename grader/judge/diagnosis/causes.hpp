#pragma once

#include "judge/diagnosis/code.hpp"
#include "judge/execution/cpu_checker.hpp"

namespace warpgrade::judge {

// For a call that went wrong: marks or adds the finding that explains its errors, if the call's record shows
// one.
void add_causes(const Task& task, const Scalars& scalars, const Code& code, CheckedCall& checked);

// A finding that leads the report, and has no say in the verdict.
inline Finding as_cause(Finding finding) {
  finding.severity = Severity::advice;
  finding.is_cause = true;
  return finding;
}

}  // namespace warpgrade::judge
