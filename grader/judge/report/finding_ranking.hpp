#pragma once

#include "common/finding.hpp"

namespace warpgrade::judge {

// What one case, the build or the timed size showed.
struct FindingsOfCase {
  std::string name;
  std::vector<Finding> findings;
  double points_lost = 0;
  double work = 0;
};

struct CaseFinding {
  Finding finding;
  std::string case_name;
  bool is_symptom = false;  // Of the last finding before it that is none.
};

// Each fault once, with its smallest case and then its symptoms, the costliest first; then the advice.
// A `condition` is said with the first, if there is no other.
std::vector<CaseFinding> ranked_by_cause(std::vector<FindingsOfCase> cases, const std::string& condition);

}  // namespace warpgrade::judge
