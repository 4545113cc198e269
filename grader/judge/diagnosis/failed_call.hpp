#pragma once

#include <algorithm>
#include <functional>

#include "judge/diagnosis/causes.hpp"

namespace warpgrade::judge {

// What is known of a call that failed, for the rules that look for its cause.
class FailedCall {
 public:
  FailedCall(const Task& task, const Scalars& scalars, const Code& code, const CheckedCall& checked)
      : task_(task), scalars_(scalars), code_(code), checked_(checked), record_(checked.call.record) {}

 protected:
  const Finding* first(FindingKind kind, const std::function<bool(const Finding&)>& suits = {}) const {
    const auto found = std::ranges::find_if(
        record_.findings, [&](const Finding& it) { return it.kind == kind && (!suits || suits(it)); });
    return found != record_.findings.end() ? &*found : nullptr;
  }

  static bool is_through_null(const Finding& fault) { return fault.message.ends_with("a null pointer"); }
  bool is_spoilt() const { return checked_.comparison.wrong > 0; }

  const Task& task_;
  const Scalars& scalars_;
  const Code& code_;
  const CheckedCall& checked_;
  const cpu_device::CaseRecord& record_;
};

// In an allocation, a copy or a memset, or in a step that was left out.
std::optional<Finding> cause_in_transfers(const FailedCall& call);
// In a launch, or in how a kernel is declared or left.
std::optional<Finding> cause_in_kernels(const FailedCall& call);

inline bool tells_of_empty_grid(const Finding& finding) {
  return finding.message.ends_with("the grid has no blocks");
}

// The advice that some threads have left a kernel before a barrier, and the cause that it can point to.
bool tells_of_leavers(const Finding& finding);
Finding leaving_early(const Code& code, const Finding& leavers, std::string_view undone);

}  // namespace warpgrade::judge
