#include "judge/diagnosis/causes.hpp"

#include "judge/diagnosis/failed_call.hpp"

namespace warpgrade::judge {

void add_causes(const Task& task, const Scalars& scalars, const Code& code, CheckedCall& checked) {
  std::vector<Finding>& findings = checked.call.record.findings;
  if (has_kind(findings, FindingKind::unsupported)) return;
  const FailedCall call(task, scalars, code, checked);
  std::optional<Finding> cause = cause_in_transfers(call);
  if (!cause) cause = cause_in_kernels(call);
  if (!cause) return;
  std::erase_if(findings, [&](const Finding& it) {
    return it.severity == Severity::advice && it.message == cause->message;
  });
  findings.push_back(as_cause(*cause));
}

}  // namespace warpgrade::judge
