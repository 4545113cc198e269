#pragma once

#include <string_view>
#include <vector>

#include "common/finding.hpp"

namespace warpgrade::judge {

enum class Verdict {
  passed,
  not_started,
  compile_error,
  wrong_answer,
  runtime_error,
  timeout,
  rule_violation,
  not_graded,
};

std::string_view verdict_name(Verdict verdict);

inline bool is_wrong_output(const Finding& finding) {
  return finding.kind == FindingKind::mismatch || finding.kind == FindingKind::unwritten_output;
}

// Whether `one` should be named before `other`: errors first, in the order in which they decide the verdict.
bool outranks(const Finding& one, const Finding& other);

Verdict verdict_of(const std::vector<Finding>& findings);

inline bool is_broken_rule(const Finding& finding) {
  return verdict_of({finding}) == Verdict::rule_violation;
}

}  // namespace warpgrade::judge
