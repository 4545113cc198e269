#include "judge/grading/verdict.hpp"

#include <algorithm>
#include <array>

namespace warpgrade::judge {
namespace {

struct Priority {
  int rank;
  Verdict verdict;
};

Priority priority_of(const Finding& finding) {
  if (finding.severity != Severity::error) return {9, Verdict::passed};
  switch (finding.kind) {
    case FindingKind::forbidden_library: return {0, Verdict::rule_violation};
    case FindingKind::compile: return {1, Verdict::compile_error};
    case FindingKind::unsupported: return {2, Verdict::not_graded};
    // These tend to follow from another fault.
    case FindingKind::uninitialized_read: return {4, Verdict::runtime_error};
    case FindingKind::crash:
    case FindingKind::early_exit: return {5, Verdict::runtime_error};
    case FindingKind::timeout: return {6, Verdict::timeout};
    case FindingKind::mismatch:
    case FindingKind::unwritten_output: return {7, Verdict::wrong_answer};
    case FindingKind::host_compute:
    case FindingKind::performance:
    case FindingKind::missing_instruction: return {8, Verdict::rule_violation};
    default: return {3, Verdict::runtime_error};
  }
}

}  // namespace

std::string_view verdict_name(Verdict verdict) {
  static constexpr auto names =
      std::to_array<std::string_view>({"passed", "not_started", "compile_error", "wrong_answer",
                                       "runtime_error", "timeout", "rule_violation", "not_graded"});
  return names.at(static_cast<std::size_t>(verdict));
}

bool outranks(const Finding& one, const Finding& other) {
  return priority_of(one).rank < priority_of(other).rank;
}

Verdict verdict_of(const std::vector<Finding>& findings) {
  return findings.empty() ? Verdict::passed
                          : priority_of(*std::ranges::min_element(findings, outranks)).verdict;
}

}  // namespace warpgrade::judge
